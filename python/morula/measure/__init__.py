"""Measurements of each nucleus."""
