"""Choosing the cheapest events, and finding how sure each choice is."""
