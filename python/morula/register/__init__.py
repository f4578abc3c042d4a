"""Rigid registration: how the embryo turned and moved from each frame to the next."""
