"""Labels and lineages scored against the truth."""
