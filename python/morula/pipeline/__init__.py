"""The commands as functions: each opens the files, finds what is out of date, and calls the algorithms."""
