"""What the commands for stages, zygotes and cartilage print beyond their results' lines: mostly, what to type next."""

from collections.abc import Iterator

from morula.cli.console import call, raise_failures
from morula.commands.description import Command, Keywords
from morula.shell import morula_line

USES_MODEL = {
    "stage": ("stage", "run", "MOVIE", "-o", "OUT"),
    "zygote": ("zygote", "measure", "MOVIE", "-o", "OUT"),
    "cartilage": ("cartilage", "segment", "SCAN", "-o", "RESULTS"),
}
"""Each workflow's command that uses a model."""


def _train(command: Command, given: Keywords) -> Iterator[str]:
    yield from call(command, given).lines()
    yield _using_the_model(command, given)


def _import(command: Command, given: Keywords) -> Iterator[str]:
    yield f"The model is in {call(command, given)}."
    yield _using_the_model(command, given)


def _using_the_model(command: Command, given: Keywords) -> str:
    return "Next:  " + morula_line(*USES_MODEL[command.name.split()[0]], "--model", given["output"])


def _crop(command: Command, given: Keywords) -> Iterator[str]:
    crops = call(command, given)
    yield from crops.lines()
    if len(crops.embryos):
        yield "Next:  " + morula_line("stage", "label", given["output"])


def _label(command: Command, given: Keywords) -> Iterator[str]:
    call(command, given)
    yield from ()


def _measure_zygotes(command: Command, given: Keywords) -> Iterator[str]:
    done = call(command, given)
    yield from done.lines()
    one = done.folder if len(done.embryos) + len(done.failed) == 1 else done.folder / "EMBRYO"
    yield "Next:"
    yield f"  Open {done.report} in a browser, and check the outlines."
    yield "  To mend one in Fiji:  " + morula_line("correct", one)
    yield "  And then:  " + morula_line("zygote", "measure", done.folder)
    raise_failures("Embryo", done.failed)


def _segment_scans(command: Command, given: Keywords) -> Iterator[str]:
    done = call(command, given)
    yield from done.lines()
    raise_failures("Scan", done.failed)


ACTIONS = {
    **dict.fromkeys(("stage train", "zygote train", "zygote train-enhancer", "cartilage train"), _train),
    **dict.fromkeys(("stage import", "cartilage import"), _import),
    "stage crop": _crop,
    "stage label": _label,
    "zygote measure": _measure_zygotes,
    "cartilage segment": _segment_scans,
}
