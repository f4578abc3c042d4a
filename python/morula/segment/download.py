"""BlastoSPIM's published models. They state no licence, so they are fetched on first use and never shipped."""

import os
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from morula.atomic import rename
from morula.errors import MorulaError
from morula.mentions import option
from morula.networks.downloads import MOST_BYTES, cache_folder, cause_of, fetch
from morula.networks.weights import Weights
from morula.progress import Progress
from morula.segment.architecture import build_parts
from morula.segment.blastospim import BLASTOSPIM_INPUT, PUBLISHED
from morula.segment.models import WEIGHTS_ENDINGS, Model, find_model

ADDRESS = "https://blastospim.flatironinstitute.org/html"


def blastospim_models(progress: Progress) -> tuple[Model, Model]:
    """The early and the late model, from the user's cache once they have been downloaded."""
    cache = cache_folder()
    for name in PUBLISHED:
        if not (cache / name).exists():
            _install(
                f"{os.environ.get('MORULA_BLASTOSPIM_URL', ADDRESS).rstrip('/')}/{name}.zip", cache / name, progress
            )
    early, late = (find_model(cache / name) for name in PUBLISHED)
    return early, late


def _install(address: str, folder: Path, progress: Progress) -> None:
    """The folder appears only when it holds a model that works."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
            archive, unpacked = Path(scratch, f"{folder.name}.zip"), Path(scratch, folder.name)
            fetch(address, archive, progress)  # The authors publish no hash; the zip has its own checksums.
            _unpack(archive, unpacked)
            (unpacked / "thresholds.json").write_text(PUBLISHED[folder.name].thresholds.model_dump_json())
            BLASTOSPIM_INPUT.write(unpacked)
            model = find_model(unpacked)
            build_parts(model.config, Weights(model.weights))
            rename(unpacked, folder)
    except (OSError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error, MorulaError) as error:
        if folder.exists():  # Another run was faster.
            return
        cause = "it holds no usable StarDist model" if isinstance(error, MorulaError) else cause_of(error)
        raise MorulaError(
            f"Cannot download {address}: {cause}. Check the connection, or fetch and unzip both of BlastoSPIM's "
            f"models by hand and give {option('model', 'EARLY_FOLDER,LATE_FOLDER')}."
        ) from error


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
