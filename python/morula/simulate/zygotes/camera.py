"""From light to a stored frame: exposure, noise, sharpening, the incubator's text stamps and JPEG."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from morula.simulate.zygotes.chance import Chance, Field

STAMPED_PIXELS = 300
"""In a smaller frame the stamps would lie on the cell."""


def photograph(light: Field, look: Chance, moment: Chance) -> NDArray[np.uint8]:
    """`light` is about 1 on the well's floor."""
    if look.happens(0.3):
        light = light + look.between(0.3, 1.2) * (light - ndimage.uniform_filter(light, look.count(1, 2) * 2 + 1))
    black = look.between(-0.25, 0.35) if look.happens(0.4) else 0.0
    light = np.maximum((np.maximum(light, 1e-4) ** look.scale(0.7, 1.3) + black) / (1 + black), 0)
    noise = look.scale(0.004, 0.035) * moment.texture(light.shape, look.scale(0.3, 0.8)) * np.sqrt(light + 0.1)
    grey = (light + noise) * look.between(55, 185) + 1.5
    picture = Image.fromarray(np.clip(grey, 0, 255).astype(np.uint8))
    if look.happens(0.4) and picture.width >= STAMPED_PIXELS:
        pen, size = ImageDraw.Draw(picture), look.count(11, 22)
        pen.text((8, picture.height - 2 * size), f"Well {look.count(1, 16)}", 255, font_size=size)
        pen.text(
            (picture.width - 4 * size, picture.height - 2 * size), f"{moment.between(0, 30):.1f} h", 255, font_size=size
        )
    stored = io.BytesIO()
    picture.save(stored, "JPEG", quality=look.count(55, 97))
    return np.array(Image.open(stored))
