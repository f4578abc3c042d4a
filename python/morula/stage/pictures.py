"""Pictures to check by eye: what a field's objects were taken for, and filmstrips."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from morula.stage.finding.objects import FoundObject
from morula.stage.finding.survey import FieldSurvey
from morula.stage.folder import FieldRecord
from morula.stage.stages import DEATH, UNFERTILIZED, UNKNOWN, Stages

PANEL_PX, HEADER_PX, GAP_PX = (800, 2000), 26, 6
"""The least and largest side of a field's panel, the height of its title, and the white between pictures."""
STRETCH_PERCENTILES = (0.05, 99.95)
"""These become black and white, so that a few hot pixels do not dim a picture."""
NAMED_PX = 140
"""A panel grows, within its limits, until an embryo is this long: its name must not hide its neighbours."""
KEPT, REJECTED = "#56d4ff", "#ffb000"
COLOURS = ("#56b4e9", "#e69f00", "#cc79a7", "#009e73", "#0072b2", "#d5c000", "#882255", "#44aa99", "#d55e00")
THUMBNAIL_PX, THUMBNAILS = 80, 14
BAR_PX, TEXT_PX = 8, 16
FONT_FILE = "matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"


def stage_colours(stages: Stages) -> dict[str, str]:
    """A colour for each stage, which colour-blind readers can tell apart; death is black."""
    plain = dict.fromkeys(DEATH, "#222222") | dict.fromkeys(UNFERTILIZED, "#b0b0b0") | {UNKNOWN: "#e6dcc8"}
    others = cycle(COLOURS)
    return {name: plain.get(name) or next(others) for name in stages.names}


def to_bytes(pictures: NDArray[Any]) -> NDArray[np.uint8]:
    """Pictures stretched from black to white."""
    low, high = np.percentile(pictures, STRETCH_PERCENTILES)
    return np.asarray(((pictures - low) / (high - low or 1)).clip(0, 1) * 255, np.uint8)


def field_picture(survey: FieldSurvey, found: Sequence[FoundObject], record: FieldRecord) -> Image.Image:
    """The first frame beside the change over time. Embryos bear their names, other objects a reason."""
    (length_um, width_um), longest = record.embryo_size_um, max(survey.first.shape)
    panel_px = int(np.clip(NAMED_PX * longest * record.pixel_um / length_um, *PANEL_PX))
    zoom = panel_px / longest
    width, height = (round(side * zoom) for side in survey.first.shape[::-1])
    sheet = Image.new("RGB", (2 * panel_px + GAP_PX, height + HEADER_PX), "white")
    titles = (
        f"First frame. Blue: {len(record.embryos)} kept. Orange: rejected.",
        f"Standard deviation over time. Sought: {length_um:g} x {width_um:g} um, at {record.pixel_um:g} um a pixel.",
    )
    for side, (values, title) in enumerate(zip((survey.first, np.sqrt(survey.change)), titles, strict=True)):
        panel = Image.fromarray(to_bytes(values)).resize((width, height), Image.Resampling.BICUBIC).convert("RGB")
        draw = ImageDraw.Draw(panel)
        for each, thing in zip(found, record.things, strict=True):
            rim = (each.outline.rim()[0] + 0.5 + 0.5j) * zoom
            colour, text = REJECTED if each.rejected else KEPT, each.rejected or thing.place
            draw.line([(point.real, point.imag) for point in (*rim, rim[0])], colour, 2)
            if side == 0 or each.rejected:
                half = draw.textlength(text, _font(13)) / 2 + 2
                place = (max(half, min(rim.real.mean(), width - half)), max(9, min(rim.imag.max() - 6, height - 9)))
                draw.text(place, text, colour, _font(13), "mm", stroke_width=2, stroke_fill="black")
        sheet.paste(panel, (side * (panel_px + GAP_PX), HEADER_PX))
        ImageDraw.Draw(sheet).text((side * (panel_px + GAP_PX) + 4, 4), title, "black", _font(14))
    return sheet


def thumbnail_frames(count: int) -> NDArray[np.int64]:
    """Each from the middle of an equal part of a movie, so that it stands above its own place on the bar of stages."""
    return ((np.arange(THUMBNAILS) + 0.5) * count / THUMBNAILS).astype(np.int64)


def filmstrip(title: str, thumbnails: NDArray[np.uint8], labels: NDArray[np.int64], stages: Stages) -> Image.Image:
    """One embryo: some frames, a bar with the stage of every frame, and the shown frames' numbers and stages."""
    width, colours = THUMBNAILS * THUMBNAIL_PX, list(stage_colours(stages).values())
    strip = Image.new("RGB", (width, THUMBNAIL_PX + BAR_PX + 2 * TEXT_PX + GAP_PX), "white")
    strip.paste(Image.fromarray(np.hstack(list(thumbnails))), (0, TEXT_PX))
    draw, top = ImageDraw.Draw(strip), TEXT_PX + THUMBNAIL_PX
    draw.text((2, 0), title, "black", _font(13))
    for t in np.flatnonzero(np.diff(labels, prepend=-1)):
        draw.rectangle((t / len(labels) * width, top + 1, width, top + BAR_PX), colours[labels[t]])
    for column, t in enumerate(thumbnail_frames(len(labels))):
        text = f"{t} {stages.names[labels[t]]}"
        while draw.textlength(text, _font(10)) > THUMBNAIL_PX - 3:
            text = text[:-1]
        draw.text((column * THUMBNAIL_PX + 2, top + BAR_PX + 2), text, "#444444", _font(10))
    return strip


def stacked(strips: Sequence[Image.Image]) -> Image.Image:
    return Image.fromarray(np.vstack([np.asarray(strip) for strip in strips]))


@cache
def _font(size: int) -> Any:
    """Matplotlib's font, since Pillow's own has no accents or Greek. It is found without the slow import."""
    return ImageFont.truetype(str(distribution("matplotlib").locate_file(FONT_FILE)), size)
