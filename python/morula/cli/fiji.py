"""`morula fiji`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import morula.fiji

FijiOption = Annotated[
    Path | None,
    Option(metavar="FIJI_DIR", help="Fiji's folder. By default $FIJI_DIR, or the one given to `morula fiji install`."),
]

fiji = Typer(no_args_is_help=True, help="Add Morula to Fiji's menu, or run Fiji's macros on many movies.")


@fiji.command()
def install(
    folder: Annotated[Path, Argument(metavar="FIJI_DIR", help="The folder of a Fiji or of a plain ImageJ.")],
) -> None:
    """Add Plugins > Morula to Fiji. Repeat it after updating or moving Morula."""
    print(f"Morula is installed in {morula.fiji.install(folder)}. Restart Fiji, and look under Plugins > Morula.")
