"""Lineages as other programs store them. Each format has a file with its `read_` and `write_` functions."""

from morula.lineage.formats.graphs import PARENT_KNOWN, SOURCE_ID, LineageFile
from morula.lineage.formats.opening import has_spots, is_lineage, open_lineage, read_lineage

__all__ = ["PARENT_KNOWN", "SOURCE_ID", "LineageFile", "has_spots", "is_lineage", "open_lineage", "read_lineage"]
