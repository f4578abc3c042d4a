"""The zygote model on real images: events, pronuclei in single frames, outlines of stills, and the enhancer."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from benchmarks.timing import REAL_DATA
from morula.images import open_planes
from morula.zygote import classes, measure, train_enhancer
from morula.zygote.network import Segmenter, load_segmenter
from morula.zygote.outlines.class_masks import outline_frame

PIXEL_UM, STILLS_PIXEL_UM = 0.572, 0.7
MARGIN = 3
"""Single frames are not scored within so many frames before and after a change."""


class Truth(NamedTuple):
    """The first frame with pronuclei, the first without them again, and the first with two cells."""

    appearance: int
    fading: int
    cleavage: int


MOVIES = {
    "zygote/AA83-7": Truth(appearance=25, fading=89, cleavage=98),
    "zygotes_hard/AAL839-6": Truth(appearance=32, fading=84, cleavage=92),
    "zygotes_hard/video4": Truth(appearance=26, fading=62, cleavage=69),
}
"""The first has its embryologists' labels. The others are model-labelled."""
DARK = ("zygote/AA83-7", "zygotes_hard/AAL839-6")


def run(quick: bool) -> Iterator[dict[str, object]]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from movie_rows("bundled", None, list(MOVIES)[: 1 if quick else None], Path(scratch))
        if not quick:
            dark = [REAL_DATA / name for name in DARK]
            enhanced = train_enhancer(dark, Path(scratch, "model"), pixel_size=PIXEL_UM).folder
            yield from movie_rows("with an enhancer", enhanced, DARK, Path(scratch))
    yield stills_row(load_segmenter())


def movie_rows(label: str, model: Path | None, names, scratch: Path) -> Iterator[dict[str, object]]:
    for name in names:
        done = measure(REAL_DATA / name, scratch / label / name, pixel_size=PIXEL_UM, model=model)
        embryo, right = done.embryos.iloc[0], single_frames(load_segmenter(model), REAL_DATA / name, MOVIES[name])
        events = zip(("pn_appearance_t", "pn_fading_t", "cleavage_t"), MOVIES[name], strict=True)
        yield (
            {"model": label, "real movie": Path(name).name}
            | {f"{column} (label)": f"{embryo[column]:.0f} ({true})" for column, true in events}
            | {"pronuclei": embryo["pn_count"], "verdict": done.verdict}
            | {"single frames right": f"{sum(right.values())} of {len(right)}"}
            | {"wrong in": " ".join(str(t) for t in right if not right[t])}
            | {column: round(embryo[column], 1) for column in ("cm_size_um2", "zp_thickness_um", "pn_size_med_um2")}
        )


def single_frames(segment: Segmenter, movie: Path, truth: Truth) -> dict[int, bool]:
    """For each frame before the cleavage, whether pronuclei are rightly present or absent in it alone."""
    planes, right = open_planes(movie), {}
    for t, image in zip(planes.numbers, planes, strict=True):
        if t < truth.cleavage and not any(change - MARGIN <= t < change + MARGIN for change in truth[:2]):
            found = classes.is_pronucleus(outline_frame(segment(image, PIXEL_UM), PIXEL_UM, image)).any()
            right[t] = found == (truth.appearance <= t < truth.fading)
    return right


def stills_row(segment: Segmenter) -> dict[str, object]:
    """Eggs on an ordinary microscope, with their authors' masks of the cytoplasm (o) or of the zona (z)."""
    folder, scores = REAL_DATA / "zygotes_hard" / "stills", {"o": [], "z": []}
    for path in sorted((folder / "masks").glob("*.png")):
        image = np.asarray(Image.open(folder / "images" / path.stem / "0.png").convert("L"))
        mask = outline_frame(segment(image, STILLS_PIXEL_UM), STILLS_PIXEL_UM, image)
        found, true = (classes.is_cytoplasm if path.stem[0] == "o" else classes.is_zona)(mask), Image.open(path)
        scores[path.stem[0]].append(np.logical_and(found, true).sum() / np.logical_or(found, true).sum())
    return {"set": "real stills", "cytoplasm IoU": np.mean(scores["o"]), "zona IoU": np.mean(scores["z"])}
