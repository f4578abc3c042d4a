"""Lineages as other programs store them. Each format has a file with its `read_` and `write_` functions.

To add one, call its reader from `opening.py`, and its writer from `export/command.py`.
"""

from morula.lineage.formats.graphs import PARENT_KNOWN, SOURCE_ID, LineageFile
from morula.lineage.formats.opening import has_spots, is_lineage, open_lineage, read_lineage

__all__ = ["PARENT_KNOWN", "SOURCE_ID", "LineageFile", "has_spots", "is_lineage", "open_lineage", "read_lineage"]
