"""From the networks' maps to each frame's class mask: detection in one frame, then agreement between frames."""
