"""Offline HTML reports. This level has the parts that all workflows' pages share; `embryo` is the lineage report."""
