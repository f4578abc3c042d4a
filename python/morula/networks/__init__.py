"""Running and training neural networks, for every workflow."""
