"""The pages of `run` and `evaluate`."""
