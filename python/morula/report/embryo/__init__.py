"""The report on one embryo, or on several."""
