"""Sequences of 2D planes: the frames of a bright-field movie, or the slices of a scan."""
