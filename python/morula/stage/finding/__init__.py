"""Finding the embryos of a field, and following them. These functions take arrays."""
