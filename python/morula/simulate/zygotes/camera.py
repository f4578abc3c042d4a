"""From light to a stored frame: exposure, noise, sharpening, the incubator's text stamps and JPEG."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from morula.simulate.zygotes.random_stream import RandomStream, Raster

STAMPED_PIXELS = 300
"""The least width of a frame with stamps. In a smaller one they would lie on the cell."""
SHARPENED_SHARE, BLACK_LEVEL_SHARE, STAMPED_SHARE = 0.3, 0.4, 0.4
"""The shares of cameras that sharpen, that shift the black level, and that write the well and the time."""
DARK_NOISE = 0.1
"""The noise's variance in the dark, as a share of what the floor's light adds to it."""
DARK_GREY = 1.5
"""The grey value of no light."""


def photograph(light: Raster, look: RandomStream, moment: RandomStream) -> NDArray[np.uint8]:
    """The 8-bit frame of `light`, which is about 1 on the well's floor."""
    if look.happens(SHARPENED_SHARE):
        strength, window_pixels = look.uniform(0.3, 1.2), look.integer(1, 2) * 2 + 1
        light = light + strength * (light - ndimage.uniform_filter(light, window_pixels))
    black = look.uniform(-0.25, 0.35) if look.happens(BLACK_LEVEL_SHARE) else 0.0
    gamma = look.log_uniform(0.7, 1.3)
    light = np.maximum((np.maximum(light, 1e-4) ** gamma + black) / (1 + black), 0)
    noise_sd, grain_pixels = look.log_uniform(0.004, 0.035), look.log_uniform(0.3, 0.8)
    noise = noise_sd * moment.texture(light.shape, grain_pixels) * np.sqrt(light + DARK_NOISE)
    floor_grey = look.uniform(55, 185)
    grey = (light + noise) * floor_grey + DARK_GREY
    picture = Image.fromarray(np.clip(grey, 0, 255).astype(np.uint8))
    if look.happens(STAMPED_SHARE) and picture.width >= STAMPED_PIXELS:
        pen, size = ImageDraw.Draw(picture), look.integer(11, 22)
        well, hours, top = look.integer(1, 16), moment.uniform(0, 30), picture.height - 2 * size
        pen.text((8, top), f"Well {well}", fill=255, font_size=size)
        pen.text((picture.width - 4 * size, top), f"{hours:.1f} h", fill=255, font_size=size)
    stored = io.BytesIO()
    picture.save(stored, "JPEG", quality=look.integer(55, 97))
    return np.array(Image.open(stored))
