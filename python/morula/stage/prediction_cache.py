"""The network's output for each embryo, kept so that a run resumes. Deleting it costs only time."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from morula.atomic import write_bytes
from morula.folders.digests import digest
from morula.images import Planes
from morula.stage.classifier import Classifier
from morula.stage.decoding import Probabilities
from morula.stage.features import resized
from morula.stage.layout import EmbryoId
from morula.stage.pictures import THUMBNAIL_PX, thumbnail_frames, to_bytes


class Prediction(NamedTuple):
    probabilities: Probabilities
    novelty: NDArray[np.float32]
    thumbnails: NDArray[np.uint8]


def cached_prediction(classifier: Classifier, embryo: EmbryoId, planes: Planes, output: Path) -> Prediction:
    """An embryo's prediction: from the output folder if that is up to date, else from one pass through the movie."""
    path = output / ".cache" / f"{digest(str(embryo))}.npz"
    key = digest(classifier.key, planes.fingerprint())
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        stored = np.load(io.BytesIO(path.read_bytes()), allow_pickle=False)
        if stored["key"] == key:
            return Prediction(*(stored[name] for name in Prediction._fields))
    shown, thumbnails = thumbnail_frames(len(planes)).tolist(), list[NDArray[np.float32]]()

    def frames() -> Iterator[NDArray[Any]]:
        for t, frame in enumerate(planes):
            thumbnails.extend(resized(frame, THUMBNAIL_PX) for _ in range(shown.count(t)))
            yield frame

    result = Prediction(*classifier.classify(frames()), to_bytes(np.array(thumbnails)))
    np.savez(content := io.BytesIO(), key=key, **result._asdict())
    write_bytes(path, content.getvalue())
    return result
