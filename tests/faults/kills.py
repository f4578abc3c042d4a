"""Kills, for any command that writes into one folder.

unbroken, moments = kill_moments(out, lambda: command(out))
for name in each_restored(out, moments, most=8):
    command(out)
    assert not differing(contents(out), unbroken), name
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from tests.faults.writes import contents, watching


def kill_moments(folder, action):
    """Run `action` once. Give the folder's contents after it, and each state in which a kill could have left it."""
    moments, noting = {}, threading.Lock()

    def note(kind, path):
        with noting:
            state = None
            while state is None:
                # Another thread's rename may be under way. Its next change waits for the lock.
                with suppress(FileNotFoundError):
                    state = contents(folder)
            if not moments or state != next(reversed(moments.values())):
                moments[f"{len(moments)}: before {kind} of {path.name}"] = state

    with watching(folder, note):
        action()
    return contents(folder), moments


def restore(folder, state):
    """Make the folder hold these `contents` alone."""
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in state.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def some_of(things, most, seed=0):
    """A seeded choice, one from each of `most` stretches. With MORULA_ALL_FAULTS set, all of them."""
    things, chance = list(things), random.Random(seed)
    if os.environ.get("MORULA_ALL_FAULTS") or len(things) <= most:
        return things
    return [chance.choice(things[len(things) * at // most : len(things) * (at + 1) // most]) for at in range(most)]


def each_restored(folder, moments, most, seed=0):
    """Put some of the moments back into the folder, in turn, and yield their names."""
    for name in some_of(moments, most, seed):
        restore(folder, moments[name])
        yield name


def killed(folder, arguments, *, at, named="*", setup=""):
    """Run `morula ARGUMENTS` in a process that gets SIGKILL before its `at`-th change to a file `named` so, from 1.

    `setup` is Python that the process runs first.
    """
    script = f"{setup}\nfrom tests.faults.kills import _die\n_die({str(folder)!r}, {at}, {named!r})"
    done = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == -signal.SIGKILL, done.stderr


def _die(folder, at, named):
    from morula.cli import main

    seen = []

    def count(_, path):
        seen.extend([path] * path.match(named))
        if len(seen) == at:
            os.kill(os.getpid(), signal.SIGKILL)

    with watching(folder, count):
        main()
