"""Labelled frames as people would save them."""

import numpy as np
from PIL import Image, ImageDraw

from benchmarks.zygote_cases import simulate_movie, true_mask

PIXEL_UM = 1.0
RED, YELLOW, BLUE = "#FF0000", "#FFFF00", "#0000FF"
CIRCLES = [(RED, 110, 110, 80), (RED, 110, 110, 63), (YELLOW, 112, 110, 55), (BLUE, 100, 110, 12), (BLUE, 119, 112, 12)]


def drawn(circles=CIRCLES, width=2, arcs=None):
    """Lines are centred on the circles, which are x, y and radius. `arcs` leaves circles of a colour open."""
    picture = Image.new("RGB", (220, 220), (90, 90, 90))
    for colour, x, y, radius in circles:
        reach = radius + width / 2 - 0.5
        box = (round(x - reach), round(y - reach), round(x + reach), round(y + reach))
        ImageDraw.Draw(picture).arc(box, 0, (arcs or {}).get(colour, 360), colour, width)
    return picture


def disc(x, y, radius):
    rows, columns = np.indices((220, 220))
    return np.hypot(columns - x, rows - y) < radius


def save_embryo(folder, seed, labelled=(2, 3)):
    """Four frames, of which some have class masks."""
    for name in ("frames", "masks"):
        (folder / name).mkdir(parents=True)
    for t, frame in enumerate(simulate_movie(seed, 4, pixel_um=PIXEL_UM, size=240), start=1):
        Image.fromarray(frame.image).save(folder / "frames" / f"RUN{t}.png")
        if t in labelled:
            Image.fromarray(true_mask(frame)).save(folder / "masks" / f"RUN{t}.png")
    return str(folder / "frames"), str(folder / "masks")
