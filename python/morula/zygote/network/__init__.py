"""From a frame to maps of the embryo's parts. Nothing here needs TensorFlow."""

from morula.zygote.network.maps import MAPS, Maps
from morula.zygote.network.segmenter import Segmenter, load_segmenter

__all__ = ["MAPS", "Maps", "Segmenter", "load_segmenter"]
