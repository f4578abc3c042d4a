"""What the lineage says about the labels, and what a person should check."""
