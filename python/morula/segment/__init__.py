"""Finding the nuclei in a frame."""
