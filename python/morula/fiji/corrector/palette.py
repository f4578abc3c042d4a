"""The colours of tracks, classes and stages."""

PALETTE = (
    *(0x4FC3F7, 0xFF8A50, 0x7CE06A, 0xF06FD8, 0xFFE04D, 0x9C8CFF, 0x3EE0C0, 0xFF5C6C),
    *(0xC6F04A, 0x5C8DFF, 0xFFB3C7, 0xD9A066, 0xA8F0FF, 0xC266FF, 0x2FB56B, 0xFFCF9E),
)
"""Light enough to stand out on a dark image. No grey, which is for what is not a cell."""
