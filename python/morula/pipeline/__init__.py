"""`morula run` and its steps: each opens the files, finds what is out of date, and calls the algorithms."""
