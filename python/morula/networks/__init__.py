"""Running and training neural networks, for every workflow."""

import os

# Before any command imports TensorFlow, whose notes about graphics cards would bury the progress bars.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# Training would otherwise take all of a card's memory, and leave none for running the network that it made.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
