"""The names of a results folder's files about its stained embryo."""

MATCH = "match"
"""The folder of what Morula writes."""
MATCHES, LABELS = "matches.csv", "labels.tif"
"""The files in that folder: the table of matches, and the stained nuclei's labels."""
MATCH_CHANGES = "match-changes.csv"
"""What a person changed."""
