import pickle
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from morula.extras import MODULES, MissingExtraError

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
HIDDEN = [module for modules in MODULES.values() for module in modules]


def core_only(*arguments, cwd):
    """Run the command line as if no extra were installed."""
    code = f"""if True:
        from importlib.machinery import PathFinder
        find = PathFinder.find_spec
        PathFinder.find_spec = lambda name, *where: None if name in {HIDDEN} else find(name, *where)
        from morula.cli import main
        main()"""
    return subprocess.run([sys.executable, "-c", code, *map(str, arguments)], cwd=cwd, capture_output=True, text=True)


def test_the_core_asks_for_nothing_of_an_extra():
    assert not {Requirement(line).name for line in PROJECT["dependencies"]} & set(HIDDEN)
    assert set(MODULES) <= set(PROJECT["optional-dependencies"])


@pytest.mark.parametrize(
    "command",
    [
        "train --simulated -o model",
        "stage train crops -o model",
        "zygote train --simulated -o model",
        "zygote train-enhancer movie -o model",
        "cartilage train results -o model",
    ],
)
def test_training_names_its_extra_before_it_reads_or_writes_anything(command, tmp_path):
    ended = core_only(*command.split(), cwd=tmp_path)
    assert ended.returncode == 2
    assert ended.stderr.rstrip().endswith('-m pip install "morula[train]"')
    assert not list(tmp_path.iterdir())


def test_the_core_is_healthy_runs_the_demo_and_names_the_extra_for_workers(tmp_path):
    doctor = core_only("doctor", cwd=tmp_path)
    assert doctor.returncode == 0
    assert "morula[train]" in doctor.stdout
    assert "8 cells to 16" in core_only("demo", cwd=tmp_path).stdout
    ended = core_only("run", "morula-demo/simulated/histone", "-o", "again", "--workers", 2, cwd=tmp_path)
    assert ended.returncode == 2
    assert ended.stderr.rstrip().endswith('-m pip install "morula[cluster]"')


def test_the_refusal_survives_the_way_back_from_a_worker():
    error = MissingExtraError("train", "Training")
    assert str(pickle.loads(pickle.dumps(error))) == str(error)
