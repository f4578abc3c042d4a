"""The ResNet-18 that training starts from: timm's, trained on ImageNet (Wightman et al. 2021, Apache-2.0)."""

import os
from pathlib import Path
from typing import Any

import safetensors.numpy
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.mentions import option
from morula.networks.downloads import cache_folder, cause_of, fetch
from morula.progress import Progress, silent

REPOSITORY, FILE = "timm/resnet18.a1_in1k", "model.safetensors"
REVISION = "491b427b45c94c7fb0e78b5474cc919aff584bbf"
SHA256 = "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"


def published_file(given: Path | None = None, progress: Progress = silent) -> Path:
    """A user's own copy or its folder; else Hugging Face's, which is downloaded once."""
    if given:
        if not (path := given / FILE if given.is_dir() else given).is_file():
            raise MorulaError(f"{given} is neither a stage model nor a copy of {REPOSITORY}'s {FILE}. Check the path.")
        return path
    site = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    path = cache_folder() / f"{REPOSITORY.partition('/')[2]}.safetensors"
    try:
        fetch(f"{site}/{REPOSITORY}/resolve/{REVISION}/{FILE}", path, progress, sha256=SHA256)
    except (OSError, ValueError) as error:
        raise MorulaError(
            f"Cannot download {FILE} (47 MB) from {site}/{REPOSITORY}: {cause_of(error)}. Check the connection, or "
            f"fetch it on another computer and give its folder with {option('model')}."
        ) from error
    return path


def read_tensors(path: Path) -> dict[str, NDArray[Any]]:
    try:
        return safetensors.numpy.load_file(path)
    except (safetensors.SafetensorError, TypeError) as error:
        raise MorulaError(f"{path} is damaged or is no safetensors file. Fetch {REPOSITORY}'s {FILE} again.") from error
