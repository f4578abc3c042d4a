"""`morula correct`."""

import morula
from morula.cli import options
from morula.cli.fiji import FijiOption


def correct(results: options.ResultsArgument, fiji: FijiOption = None) -> None:
    """Check and repair the nuclei and their lineage in Fiji. The keys are shown in the window."""
    from morula.fiji.window import show

    _ = morula.open_results(results).voxel_size  # A wrong folder is refused before Java takes its seconds to start.
    print("Starting Fiji. Every edit is saved at once; quit Fiji when you have finished.", flush=True)
    show("Correct...", {"results": results.resolve()}, fiji=fiji)
