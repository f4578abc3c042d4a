"""The ResNet-18 that training starts from: timm's, trained on ImageNet (Wightman et al. 2021, Apache-2.0)."""

import os
from pathlib import Path
from typing import Any

import safetensors.numpy
from numpy.typing import NDArray

from morula.errors import MorulaError

REPOSITORY, FILE = "timm/resnet18.a1_in1k", "model.safetensors"
REVISION = "491b427b45c94c7fb0e78b5474cc919aff584bbf"


def published_file(given: Path | None = None) -> Path:
    """A user's own copy or its folder; else Hugging Face's, which is downloaded once."""
    if given:
        if not (path := given / FILE if given.is_dir() else given).is_file():
            raise MorulaError(f"{given} is neither a stage model nor a copy of {REPOSITORY}'s {FILE}. Check the path.")
        return path
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(REPOSITORY, FILE, revision=REVISION))
    except Exception as error:  # The client lets its HTTP library's errors through, and has changed that library.
        raise MorulaError(
            f"Cannot download {FILE} (47 MB) from huggingface.co/{REPOSITORY}. Check the connection, or fetch it on "
            "another computer and give its folder with --model."
        ) from error


def read_tensors(path: Path) -> dict[str, NDArray[Any]]:
    try:
        return safetensors.numpy.load_file(path)
    except (safetensors.SafetensorError, TypeError) as error:
        raise MorulaError(f"{path} is damaged or is no safetensors file. Fetch {REPOSITORY}'s {FILE} again.") from error
