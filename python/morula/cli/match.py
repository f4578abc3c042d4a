"""`morula match`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import morula
from morula.cli import options
from morula.cli.console import progress_bars, say
from morula.errors import MorulaError


def match(
    places: Annotated[
        list[Path],
        Argument(
            metavar="RESULTS... [STACK...]",
            help="Results folders, then stacks or tables of stained embryos. A folder of either will do.",
            show_default=False,
        ),
    ],
    channel: Annotated[str | None, Option(metavar="NUMBER|NAME", help="The stack's channel of nuclei, from 1.")] = None,
    stain: Annotated[
        list[str] | None,
        Option(metavar="NAME=CHANNEL", help="A channel, file or column. Repeatable. By default all other channels."),
    ] = None,
    fate: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=FATE", help="Of a stain's positive cells: ICM, TE or none; TE/ICM adds the negative ones."
        ),
    ] = None,
    threshold: Annotated[
        list[str] | None, Option(metavar="NAME=LEVEL", help="Above which a stain is positive. By default it is found.")
    ] = None,
    voxel_size: options.VoxelSizeOption = None,
    labels: Annotated[Path | None, Option(metavar="FILE", help="The stack's labels, in place of segmenting.")] = None,
    model: options.ModelOption = None,
    nucleus_size: options.NucleusSizeOption = None,
    frame: Annotated[int | None, Option(metavar="T", help="The frame to match, if not the last.")] = None,
    change: Annotated[
        list[str] | None,
        Option("--set", metavar="STAINED=LABEL", help="Match this stained label to that of the movie, or to none."),
    ] = None,
    forget: Annotated[bool, Option("--forget", help="Take the stained embryo out of the results.")] = False,
) -> None:
    """Lay the fixed, stained embryo on the movie's last frame, and add its stains to the lineage."""
    from morula.experiment.match import results_in

    folders = [path for path in places if results_in(path)] or places[:1]
    with progress_bars() as progress:
        summary = morula.match_stained(
            folders,
            [path for path in places if path not in folders],
            channel=channel,
            stains=_pairs(stain, "--stain", "Cdx2=2"),
            fates=_pairs(fate, "--fate", "Sox2=ICM"),
            thresholds=_thresholds(threshold),
            voxel_size=voxel_size,
            labels=labels,
            model=model,
            nucleus_size=nucleus_size,
            frame=frame,
            changes=_changes(change),
            forget=forget,
            progress=progress,
        )
    say("\n".join(summary.lines()))


def _pairs(given: list[str] | None, option: str, example: str, form: str = ".+=.+") -> dict[str, str]:
    pairs: dict[str, str] = {}
    for pair in given or []:
        name, _, value = pair.partition("=")
        if not re.fullmatch(form, pair, re.IGNORECASE):
            raise MorulaError(f"{option} {pair} cannot be read. Write it like {option} {example}.")
        if pairs.setdefault(name, value) != value:
            raise MorulaError(f"{option} is given twice for {name}. Give it once.")
    return pairs


def _thresholds(given: list[str] | None) -> dict[str, float]:
    pairs = _pairs(given, "--threshold", "Cdx2=120.5", r"[^=]+=-?\d+(\.\d*)?")
    return {name: float(level) for name, level in pairs.items()}


def _changes(given: list[str] | None) -> dict[int, int | None]:
    pairs = _pairs(given, "--set", "12=7 or --set 12=none", r"\d+=(\d+|none)")
    return {int(own): int(label) if label.isdecimal() else None for own, label in pairs.items()}
