"""The lineage's results folder: its manifest, labels and tables."""

from morula.results.folder import NUCLEI, REPORT, REVIEW, TRANSFORMS, Results
from morula.results.opening import is_results, open_results, writing

__all__ = [
    "NUCLEI",
    "REPORT",
    "REVIEW",
    "TRANSFORMS",
    "Results",
    "is_results",
    "open_results",
    "writing",
]
