"""How a signal's camera sees what the histone's sees: as the user sets it, or as the frames show it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass

import pandas as pd

from morula.arrays import Floats
from morula.errors import MorulaError
from morula.images import Frame, Labels, Volume
from morula.measure.camera_mirror import MIRRORS, Mirrored
from morula.mentions import option
from morula.progress import Progress
from morula.results import Results

AUTO, OFF = "auto", "off"
MIRROR = "mirror-"
SETTING = re.compile(
    rf"(?:(?P<name>.+)=)?\s*(?P<value>auto|off|[-+]?\d{{1,6}}\s*,\s*[-+]?\d{{1,6}}(\s*,\s*{MIRROR}(xy|x|y))?)",
    re.IGNORECASE,
)
MIRRORED_FRAMES = 5
"""Where the image as it is gives no shift, so many frames are tried with each mirror: few, since each must be read."""


@dataclass(frozen=True)
class Camera:
    """A signal's camera. Its image is first mirrored, and then lies `y` and `x` pixels from the histone's."""

    y: int = 0
    x: int = 0
    mirror: str = ""
    """The axes that it mirrors: one of `MIRRORS`, or none."""

    @contextmanager
    def open(self, frame: Frame, labels: Labels) -> Iterator[Volume]:
        """A frame of this camera's, which must have the labels' shape, with any mirroring undone."""
        with frame.open() as volume:
            if tuple(volume.shape) != tuple(labels.shape):
                raise MorulaError(
                    f"{frame.path} has the shape {volume.shape}, and the labels {labels.shape}. Give the signal on "
                    f"the same grid, or drop it with {option('forget')} in `morula measure`."
                )
            yield Mirrored(volume, MIRRORS[self.mirror]) if self.mirror else volume

    def __str__(self) -> str:
        shift = f"a camera shift of {self.y} pixels in y and {self.x} in x"
        return f"a mirror in {self.mirror} with {shift}" if self.mirror else shift


def parse_camera_shifts(text: str, names: list[str]) -> dict[str, str]:
    """The setting of each signal that `text` covers: `auto`, `off` or `Y,X`, with `NAME=` for one; `;` joins them."""
    settings: dict[str, str] = {}
    for part in text.split(";"):
        if not (found := SETTING.fullmatch(part.strip())):
            raise MorulaError(
                f"{option('camera_shift', part)} is not understood. Give auto, off, or whole pixels as Y,X or "
                f"Y,X,{MIRROR}x."
            )
        if found["name"] and found["name"] not in names:
            raise MorulaError(
                f"{option('camera_shift')} names {found['name']}, which is no signal. Use a name from "
                f"{option('signals')}."
            )
        settings |= dict.fromkeys([found["name"]] if found["name"] else names, "".join(found["value"].lower().split()))
    return settings


def set_camera(setting: str) -> tuple[Camera, str]:
    """The camera of any setting but `auto`, and what to tell the user."""
    if setting == OFF:
        return Camera(), "camera alignment is turned off."
    y, x, *mirror = setting.split(",")
    camera = Camera(int(y), int(x), "".join(mirror).removeprefix(MIRROR))
    return camera, f"{camera} was set and applied."


def align_camera(results: Results, name: str, frames: Mapping[int, Frame], progress: Progress) -> pd.DataFrame:
    """One row for `found_camera`, or none. The labels are the uncorrected ones, so a correction never moves it."""
    from morula.measure.camera_shift import agree_on_shift, estimate_shift, frames_to_try, halves

    def estimates(mirror: str) -> Iterator[Floats | None]:
        for t in frames_to_try(list(frames))[: MIRRORED_FRAMES if mirror else None]:
            labels = results.labels.read(t, uncorrected=True)
            with Camera(mirror=mirror).open(frames[t], labels) as volume:
                for nuclei in halves(labels) if len(frames) == 1 else [labels]:
                    yield estimate_shift(nuclei, volume, results.voxel_size)

    progress(f"Aligning {name}", 0, 1)
    rows = []
    for mirror in ("", *MIRRORS):
        if (found := agree_on_shift(estimates(mirror), results.voxel_size)).shift:
            evidence = {"agreeing": found.agreeing, "tried": found.tried, "halves": len(frames) == 1}
            rows.append(asdict(Camera(*found.shift, mirror)) | evidence)
            break
    progress(f"Aligning {name}", 1, 1)
    return pd.DataFrame(rows)


def found_camera(aligned: pd.DataFrame | None) -> tuple[Camera, str]:
    """The camera that `align_camera` found, and what to tell the user."""
    if aligned is None or aligned.empty:
        return Camera(), (
            "no camera shift was applied, as no clear one was found. If the cameras are offset, give "
            f"{option('camera_shift', 'Y,X')}."
        )
    (row,) = aligned.to_dict("records")
    camera, evidence = Camera(row["y"], row["x"], row["mirror"]), f"{row['agreeing']} of {row['tried']} frames tried"
    if row.get("halves"):
        evidence = "both halves of the nuclei"
    done = "the cameras are aligned" if camera == Camera() else f"{camera} was applied"
    return camera, f"{done} ({evidence} agree)."
