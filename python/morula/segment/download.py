"""BlastoSPIM's published models. They state no licence, so they are fetched on first use and never shipped."""

import os
import shutil
import tempfile
import urllib.request
import zipfile
import zlib
from http.client import HTTPException
from pathlib import Path, PurePosixPath

import platformdirs

from morula.errors import MorulaError
from morula.networks.weights import Weights
from morula.progress import Progress
from morula.segment.architecture import build_stages
from morula.segment.config import Thresholds
from morula.segment.models import BLASTOSPIM_INPUT, WEIGHTS_ENDINGS, Model, find_model

ADDRESS = "https://blastospim.flatironinstitute.org/html"
THRESHOLDS = {
    "early_embryo_model": Thresholds(prob=0.5, nms=0.3),
    "late_blastocyst_model": Thresholds(prob=0.451, nms=0.5),
}
"""The authors' own, by the name of each archive."""
TIMEOUT_S = 30
MOST_BYTES = 2**30
"""Of an archive, and of the model in it."""
PIECE_BYTES = 2**18


def blastospim_models(progress: Progress) -> tuple[Model, Model]:
    """The early and the late model, from the user's cache once they have been downloaded."""
    cache = Path(os.environ.get("MORULA_CACHE") or platformdirs.user_cache_dir("morula")) / "models"
    for name in THRESHOLDS:
        if not (cache / name).exists():
            _install(
                f"{os.environ.get('MORULA_BLASTOSPIM_URL', ADDRESS).rstrip('/')}/{name}.zip", cache / name, progress
            )
    early, late = (find_model(cache / name) for name in THRESHOLDS)
    return early, late


def _install(address: str, folder: Path, progress: Progress) -> None:
    """The folder appears only when it holds a model that works."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
            archive, unpacked = Path(scratch, "archive.zip"), Path(scratch, folder.name)
            _fetch(address, archive, f"Downloading {folder.name} (kB)", progress)
            _unpack(archive, unpacked)
            (unpacked / "thresholds.json").write_text(THRESHOLDS[folder.name].model_dump_json())
            BLASTOSPIM_INPUT.write(unpacked)
            model = find_model(unpacked)
            build_stages(model.config, Weights(model.weights))
            unpacked.rename(folder)
    except (OSError, ValueError, RuntimeError, HTTPException, zipfile.BadZipFile, zlib.error, MorulaError) as error:
        if folder.exists():  # Another run was faster.
            return
        cause = (
            "it holds no usable StarDist model" if isinstance(error, MorulaError) else getattr(error, "reason", error)
        )
        raise MorulaError(
            f"Cannot download {address}: {cause}. Check the connection, or fetch and unzip both of BlastoSPIM's "
            "models by hand and give --model EARLY_FOLDER,LATE_FOLDER."
        ) from error


def _fetch(address: str, path: Path, task: str, progress: Progress) -> None:
    with urllib.request.urlopen(address, timeout=TIMEOUT_S) as response, path.open("wb") as file:
        total = int(response.headers.get("Content-Length", 0))
        while piece := response.read(PIECE_BYTES):
            file.write(piece)
            if max(file.tell(), total) > MOST_BYTES:
                raise ValueError("it is far larger than a model")
            if total:
                progress(task, file.tell() // 1000, total // 1000)
        if file.tell() < total:
            raise ValueError("the transfer broke off")


def _unpack(path: Path, folder: Path) -> None:
    """Take the config and the weights beside it, under names of our own: no path in the archive is followed."""
    folder.mkdir()
    with zipfile.ZipFile(path) as archive:
        members = {PurePosixPath(member.filename): member for member in archive.infolist()}
        configs = [name for name in members if name.name == "config.json"]
        if len(configs) != 1:
            raise ValueError(f"it holds {len(configs)} models")
        beside = [name for name in members if name.parent == configs[0].parent and name.suffix in WEIGHTS_ENDINGS]
        # Of several checkpoints StarDist loads the best, else the newest.
        weights = sorted(beside, key=lambda name: ("best" in name.name, members[name].date_time))[-1:]
        for name, target in zip([*configs, *weights], ("config.json", "weights_best.h5"), strict=False):
            if members[name].file_size > MOST_BYTES:
                raise ValueError("it is far larger than a model")
            with archive.open(members[name]) as source, (folder / target).open("wb") as file:
                shutil.copyfileobj(source, file)
