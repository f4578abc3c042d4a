"""From light to a stored frame: exposure, noise, sharpening, the incubator's text stamps and JPEG."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from morula.simulate.zygotes.random_stream import RandomStream, Raster

STAMPED_PIXELS = 300
"""In a smaller frame the stamps would lie on the cell."""


def photograph(light: Raster, look: RandomStream, moment: RandomStream) -> NDArray[np.uint8]:
    """The 8-bit frame of `light`, which is about 1 on the well's floor."""
    if look.happens(0.3):
        light = light + look.uniform(0.3, 1.2) * (light - ndimage.uniform_filter(light, look.integer(1, 2) * 2 + 1))
    black = look.uniform(-0.25, 0.35) if look.happens(0.4) else 0.0
    light = np.maximum((np.maximum(light, 1e-4) ** look.log_uniform(0.7, 1.3) + black) / (1 + black), 0)
    noise = (
        look.log_uniform(0.004, 0.035) * moment.texture(light.shape, look.log_uniform(0.3, 0.8)) * np.sqrt(light + 0.1)
    )
    grey = (light + noise) * look.uniform(55, 185) + 1.5
    picture = Image.fromarray(np.clip(grey, 0, 255).astype(np.uint8))
    if look.happens(0.4) and picture.width >= STAMPED_PIXELS:
        pen, size = ImageDraw.Draw(picture), look.integer(11, 22)
        pen.text((8, picture.height - 2 * size), f"Well {look.integer(1, 16)}", 255, font_size=size)
        pen.text(
            (picture.width - 4 * size, picture.height - 2 * size), f"{moment.uniform(0, 30):.1f} h", 255, font_size=size
        )
    stored = io.BytesIO()
    picture.save(stored, "JPEG", quality=look.integer(55, 97))
    return np.array(Image.open(stored))
