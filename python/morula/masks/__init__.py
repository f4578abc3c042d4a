"""A folder of class masks for the planes of a movie or scan, and its editor."""
