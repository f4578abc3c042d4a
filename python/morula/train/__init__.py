"""Training a StarDist-3D model, on simulated scenes or on labelled frames."""
