"""Laying a fixed, stained embryo on the last frame of its movie."""
