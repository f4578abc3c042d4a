"""`morula doctor`: whether this installation works, and what it will be able to use."""

import os
import platform
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from morula import __version__
from morula.errors import MorulaError
from morula.extras import MODULES, has_extra, install_line

TRIAL_CELLS = 8


@dataclass(frozen=True)
class InstallationCheck:
    """One finding about the installation."""

    name: str
    ok: bool
    """This is false only where the main pipeline cannot run."""
    detail: str


def check_installation() -> list[InstallationCheck]:
    """Try each part that Morula needs. It takes a few seconds, starts no Java and opens no connection."""
    checks: dict[str, Callable[[], str]] = {
        "Morula": lambda: (
            f"{__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}"
        ),
        "Computer": _computer,
        "Image formats": lambda: _versions("tifffile", "imagecodecs", "h5py", "nd2", "zarr"),
        "GPU": _gpu,
        "Segmentation": _segmentation,
        "Tracking": _tracking,
        "Training": lambda: _extra("train"),
        "Clusters": lambda: _extra("cluster"),
    }
    return [_attempt(name, check) for name, check in checks.items()]


def _attempt(name: str, check: Callable[[], str]) -> InstallationCheck:
    try:
        return InstallationCheck(name, True, check())
    except Exception as error:  # Whatever is broken, the other checks still tell something.
        return InstallationCheck(
            name, False, f"{error} ({type(error).__name__}). Install Morula again in a new environment."
        )


def _versions(*packages: str) -> str:
    return ", ".join(f"{package} {version(package)}" for package in packages)


def _extra(extra: str) -> str:
    return _versions(*MODULES[extra]) if has_extra(extra) else f"not installed; to add it: {install_line(extra)}"


def _computer() -> str:
    import psutil

    memory, disk = psutil.virtual_memory().total / 1e9, shutil.disk_usage(Path.cwd()).free / 1e9
    return f"{os.cpu_count()} cores, {memory:.0f} GB of memory, {disk:.0f} GB free on this disk"


def _gpu() -> str:
    from morula.networks.devices import choice

    return choice().reason


def _segmentation() -> str:
    from morula.images import ArrayVolume
    from morula.networks.devices import choice
    from morula.segment import find_model, segment_volume
    from morula.simulate import Microscope, render, simulate_embryo

    microscope = Microscope()
    frame = render(simulate_embryo(seed=0, frames=1, start_cells=TRIAL_CELLS, polar_bodies=0), 0, microscope)
    found = segment_volume(ArrayVolume(frame.image), microscope.voxel_size, find_model("bundled")).voxels.max(initial=0)
    if found != TRIAL_CELLS:
        raise MorulaError(f"The bundled model found {found} of {TRIAL_CELLS} simulated nuclei")
    back_end = "torch" if choice().device else "openvino"
    return f"found the {TRIAL_CELLS} nuclei of a simulated frame, on {_versions(back_end)}"


def _tracking() -> str:
    from morula.lineage import KEY, POSITION
    from morula.simulate import simulate_embryo
    from morula.track import track

    nuclei = simulate_embryo(seed=0, frames=3, start_cells=TRIAL_CELLS, polar_bodies=0).lineage.nuclei
    found = len(track(nuclei[[*KEY, *POSITION]]).lineage.tracks)
    if found != nuclei["track"].nunique():
        raise MorulaError(f"Three simulated frames gave {found} tracks, not {nuclei['track'].nunique()}")
    return f"followed a simulated embryo, on {_versions('numba', 'scipy')}"
