"""Run benchmarks and print their tables: `python -m benchmarks [NAME...] [--quick]`."""

import argparse
import importlib
import os
import platform
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent


def main() -> None:
    names = sorted(path.stem for path in FOLDER.glob("[a-z]*.py") if "\ndef run(" in path.read_text(encoding="utf-8"))
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"all by default: {', '.join(names)}")
    parser.add_argument("--quick", action="store_true", help="small inputs, to see that the benchmarks work")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(names):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    if len(arguments.names) == 1:
        print_table(arguments.names[0], arguments.quick)
        return
    # A process for each: on Linux a child's peak memory starts from its parent's.
    for name in arguments.names or names:
        subprocess.run([sys.executable, "-m", "benchmarks", name, *["--quick"] * arguments.quick], check=True)


def print_table(name: str, quick: bool) -> None:
    print(f"\n## {name} ({os.cpu_count()} cores, {platform.system()} {platform.machine()})", flush=True)
    header: list[str] = []
    for row in importlib.import_module(f"benchmarks.{name}").run(quick):
        if list(row) != header:
            header = list(row)
            print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
        cells = (f"{value:.4g}" if isinstance(value, float) else str(value) for value in row.values())
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
