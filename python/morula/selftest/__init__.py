"""Trying an installation on simulated embryos: `morula doctor` and `morula demo`."""
