"""From a light-sheet movie of an embryo to a checked lineage tree."""

__version__ = "0.1.0"
