"""Labels and lineages scored against the truth, and the command that reports the scores."""
