"""The memory budget of one process. With it a frame of 80 x 2048 x 2048 voxels stays within about 3 GB."""

import threading

TRUNK_VALUES = 130e6
"""The most values in the widest layer of one tile of the trunk. This sets the peak."""
BLOCK_VALUES = 40e6
"""The most values in the widest layer of one block of the stem or the head."""
WINOGRAD_BLOCK_VALUES = 26e6
"""A block's limit with Winograd's convolutions, which hold more layers at once."""
LARGE_BOX_VOXELS = 2**27
"""A box of the frame with more voxels is not held beside the network's own memory."""

turn = threading.RLock()
"""Held during each step that takes most of the memory. Meanwhile other threads read their frames."""
