"""The results folder: manifest, labels, tables and the log of corrections."""

from morula.results.digests import digest, file_digest
from morula.results.folder import NUCLEI, REPORT, REVIEW, TRANSFORMS, Results
from morula.results.opening import is_results, open_results, writing

__all__ = [
    "NUCLEI",
    "REPORT",
    "REVIEW",
    "TRANSFORMS",
    "Results",
    "digest",
    "file_digest",
    "is_results",
    "open_results",
    "writing",
]
