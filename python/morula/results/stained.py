"""The names of a results folder's files about its stained embryo."""

MATCH = "match"
"""The folder of what Morula writes."""
MATCHES, LABELS = "matches.csv", "labels.tif"
"""In that folder."""
MATCH_CHANGES = "match-changes.csv"
"""What a person changed."""
