"""Mending labels from time context. `morula run` and the corrector make their repairs with the same code."""
