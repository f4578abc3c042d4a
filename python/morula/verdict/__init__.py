"""Whether a result can be trusted, from evidence that needs no truth."""
