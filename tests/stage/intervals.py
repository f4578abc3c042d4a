"""Stages that are written down as their first frames."""

from collections.abc import Mapping

from morula.stage.timeline import Interval


def from_key_frames(keys: Mapping[str, int], last: int) -> tuple[Interval, ...]:
    """Each stage lasts from its key frame until the next stage's, and the final one through the frame `last`."""
    ordered = sorted(((stage, start) for stage, start in keys.items() if start <= last), key=lambda key: key[1])
    ends = [*(start - 1 for _, start in ordered[1:]), last]
    return tuple(
        Interval(stage, start, end) for (stage, start), end in zip(ordered, ends, strict=False) if start <= end
    )
