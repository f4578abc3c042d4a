"""Training and scoring the zygote network."""

import os

# Before any module here imports TensorFlow, whose notes about graphics cards would bury the progress bars.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
