"""The verdict on real stacks, as they are and spoilt, and on images without nuclei."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.verdict_cases import cases


def run(quick: bool) -> Iterator[dict[str, object]]:
    for case in list(cases())[:: 8 if quick else 1]:
        with tempfile.TemporaryDirectory() as folder:
            verdict = case.verdict(Path(folder))
        yield {"input": case.name, "right": case.is_right(verdict), "causes": verdict.causes, "line": verdict.line}
