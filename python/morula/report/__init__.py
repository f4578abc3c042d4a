"""Offline HTML reports. This level is the frame that every workflow shares; `embryo` is the lineage report."""
