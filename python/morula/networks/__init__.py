"""Running and training neural networks, for every workflow."""

import os

# Before any command imports TensorFlow, whose notes about graphics cards would bury the progress bars.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
