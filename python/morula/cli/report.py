"""`morula report`."""

import morula
from morula.cli import options
from morula.cli.console import progress_bars


def report(results: options.ResultsArgument) -> None:
    """Write the report: quality checks, the tree, and figures for a paper."""
    with progress_bars() as progress:
        page = morula.write_report(results, progress=progress)
    print(f"Open {page} in a browser.")
