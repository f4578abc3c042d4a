"""Fields drawn in other ways than the simulator's, each with the true centres of its embryos."""

import numpy as np
from scipy import ndimage

LENGTH, WIDTH, SIDE, FRAMES = 60, 34, 260, 30
# y, x and angle: three side by side, two end to end, and one alone.
EGGS = np.array([(60, 60, 0), (94, 64, 0), (128, 58, 0), (205, 70, 0), (205, 130, 0), (90, 190, 1.0)])
LOOKS = ("no rim", "dark", "relief", "dark field", "faint", "shaken", "dusty lens")


def radius(y, x, angle, length=LENGTH, width=WIDTH):
    rows, columns = np.mgrid[:SIDE, :SIDE]
    turned = (columns - x + 1j * (rows - y)) * np.exp(-1j * angle)
    return np.hypot(turned.real / length, turned.imag / width) * 2


def field(look, eggs=EGGS, seed=0, deaths=()):
    """From its frame in `deaths` on, an egg is still."""
    random = np.random.default_rng(seed)
    nearest = np.min([radius(*egg) for egg in eggs] or [np.full((SIDE, SIDE), 9.0)], axis=0)
    inside, rim = nearest < 1, np.exp(-(((nearest - 0.95) / 0.07) ** 2))
    dust = ndimage.gaussian_filter(1.0 * (random.random(inside.shape) < 0.001), 1.5) * 6
    frames, grain = [], np.zeros(inside.shape)
    for t in range(FRAMES):
        still = np.any([(radius(*egg) < 1) & (t > death) for egg, death in zip(eggs, deaths, strict=False)], axis=0)
        grain = np.where(still, grain, ndimage.gaussian_filter(random.standard_normal(inside.shape), 1.5) * 5)
        scene = {
            "no rim": 1 + 0.15 * grain * inside,
            "dark": 1 - inside * (0.5 + 0.05 * grain),
            "relief": 1 + np.gradient(ndimage.gaussian_filter(inside * (1 + 0.3 * grain), 1), axis=0),
            "dark field": 0.02 + inside * (0.5 + 0.1 * grain),
            "faint": 1 - 0.04 * rim - 0.02 * inside * grain,
            "pulsing": 1 - inside * random.uniform(0.2, 0.5),
        }.get(look, 1 - 0.3 * rim - inside * (0.1 + 0.05 * grain))
        if look == "shaken" and t:
            scene = ndimage.shift(scene, random.uniform(-12, 12, 2), order=1, mode="nearest")
        if look == "dusty lens":
            scene = ndimage.shift(scene, (t * 0.5, t * 0.8), order=1, mode="nearest") - dust
        light = np.linspace(0.4, 1, SIDE) * random.normal(1, 0.05)
        frames.append((2000 * (light * scene + random.normal(0, 0.01, inside.shape))).clip(0).astype(np.uint16))
    return np.array(frames)


DEBRIS = ("disc", "black disc", "lump", "grainy lump", "large grainy lump", "crumbs")


def with_debris(kind, seed=0):
    """One living egg, and a still thing that is as large or larger. The noise is a camera's: the same in the dark."""
    random = np.random.default_rng(seed)
    rough, grain = (ndimage.gaussian_filter(random.normal(size=(SIDE, SIDE)), scale) for scale in (5, 1.2))
    size = 2 if "large" in kind else 1
    distance = radius(170, 160, random.uniform(0, 3), size * random.uniform(44, 60), size * random.uniform(36, 44))
    inside = distance + (0 if "disc" in kind else 0.3 * rough / rough.std()) < 1
    if kind == "crumbs":
        inside &= ndimage.gaussian_filter(random.normal(size=inside.shape), 2) > 0
    dark = (1.5 if "black" in kind else 0.6) + 0.15 * ("grainy" in kind) * grain / grain.std()
    movie = field("plain", EGGS[:1], seed)[:8] * np.exp(-ndimage.gaussian_filter(inside * dark, 0.7))
    return movie + random.normal(0, 25, movie.shape)
