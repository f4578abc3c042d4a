"""MATLAB's `.mat` files, whose variables are all read at once."""

import struct
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from morula.errors import MorulaError
from morula.images.expansion import inflated_size
from morula.tables.reading import MAX_TABLE_BYTES

HEADER_BYTES = 128
COMPRESSED = 15
"""The type of an element that holds one variable, deflated."""


def read_variables(path: Path) -> dict[str, Any]:
    """Refuses a file that would expand past the limit of a table."""
    if not find_spec("matio"):
        raise MorulaError(
            f"Cannot read {path}: the library for MATLAB's files is not made for Intel Macs, Linux on ARM or Python "
            "3.14. Give the graph's JSON file, which MATLAB's jsonencode writes."
        )
    if _expanded_size(path) > MAX_TABLE_BYTES:
        raise MorulaError(f"{path} expands past {MAX_TABLE_BYTES // 2**20} MB. Save the graph in a file of its own.")
    # mat-io warns of a pandas option that it sets, and of other variables in the file whose classes it does not know.
    with warnings.catch_warnings(action="ignore"):
        from matio import load_from_mat

        return dict(load_from_mat(path))


def _expanded_size(path: Path) -> int:
    import h5py

    if h5py.is_hdf5(path):  # From version 7.3 on.
        sizes: list[int] = []
        with h5py.File(path, "r", locking=False) as file:
            file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
        return sum(sizes)
    stored = path.read_bytes()
    tag = struct.Struct("<II" if stored[HEADER_BYTES - 2 : HEADER_BYTES] == b"IM" else ">II")
    size, at = 0, HEADER_BYTES
    while at + tag.size <= len(stored) and size <= MAX_TABLE_BYTES:
        kind, length = tag.unpack_from(stored, at)
        at += tag.size + length
        size += inflated_size(stored[at - length : at], MAX_TABLE_BYTES) if kind == COMPRESSED else length
    return size
