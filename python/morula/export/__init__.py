"""A results folder in other programs' formats."""
