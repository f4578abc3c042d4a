"""CSV tables in and out."""

from morula.tables.cells import numbers
from morula.tables.reading import MissingColumnsError, read_table
from morula.tables.writing import write_table

__all__ = ["MissingColumnsError", "numbers", "read_table", "write_table"]
