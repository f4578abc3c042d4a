"""The child process that reads slices of the image and of the labels. It writes nothing."""

import itertools
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

from morula.arrays import Voxels
from morula.correct.frames import RecentFrames
from morula.errors import MorulaError
from morula.fiji.child import Message, serve
from morula.fiji.corrector.contrast import Contrast, choose_contrast
from morula.fiji.corrector.projection import brightest, uppermost
from morula.fiji.corrector.signals import ShownSignal
from morula.images import Region
from morula.progress import Progress
from morula.results import open_results

KEPT_FRAMES = 4
AHEAD_SLICES = 8
"""So far above and below the slice on show are read before they are asked for: a KLB block's depth."""
AHEAD_ROWS = 96
AHEAD_PIXELS = 1200**2
"""No larger view is read ahead."""
LABELS_ONLY_GREY = 100


class Pictures:
    """Answers `open`, then any number of `picture` requests."""

    def __init__(self) -> None:
        self._ahead: queue.SimpleQueue[tuple[int, Region, ShownSignal | None]] = queue.SimpleQueue()
        self._signals: dict[str, ShownSignal] = {}
        self._idle = threading.Event()

    def answer(self, request: Message, progress: Progress) -> Message:
        """Answer one request of the window."""
        fields = request.fields
        self._idle.clear()
        try:
            return self.open(fields["path"]) if fields["do"] == "open" else self.picture(fields)
        finally:
            self._idle.set()

    def open(self, path: str) -> Message:
        """Say what the hyperstack is like."""
        results = self.results = open_results(path)
        manifest, voxel_size = results.manifest, results.voxel_size
        if manifest.shape is None or not manifest.frames:
            raise MorulaError(f"{path} is not finished. Repeat the command that made it: it will resume.")
        self.shape, self.frames = manifest.shape, manifest.frames
        self.recent = RecentFrames(results.labels, results.reachable_images(), KEPT_FRAMES)
        self.dtype: np.dtype[Any] = np.dtype("<u2")
        for frame in list(self.recent.images.values())[:1]:
            with frame.open() as volume:
                self.dtype = self.dtype if np.can_cast(volume.dtype, np.uint16) else np.dtype("<f4")
        fields = {"name": results.path.resolve().name, "frames": self.frames, "shape": self.shape}
        fields["signals"] = list(manifest.signals)
        return Message(
            fields | {"voxel_size": voxel_size, "interval": manifest.interval_min, "bits": 8 * self.dtype.itemsize}
        )

    def picture(self, request: dict[str, Any]) -> Message:
        """The box `low` to `high` of frame `t`, cut to the frame: its pixels, then its labels as 32-bit integers.

        With `contrast`, the reply says how to display it: as in the request if that still suits, else afresh.
        With `signal`, that channel follows as 32-bit floats. With `projected`, the picture is of all slices.
        """
        t, name, projected = request["t"], request.get("signal"), request.get("projected", False)
        low = np.clip(request["low"], 0, np.subtract(self.shape, 1))
        high = np.clip(request["high"], low + 1, self.shape)
        z, y, x = map(slice, low.tolist(), high.tolist())
        region = (slice(0, self.shape[0]) if projected else z, y, x)

        def flat(read: Callable[[Region], Voxels]) -> Voxels:
            return brightest(read, region) if projected else read(region)

        labels = uppermost(self.recent.labels(t), region) if projected else self.recent.labels(t).read(region)
        image = flat(partial(self._image, t))
        signal = self._signal(name) if name and t in self._signal(name).recent.images else None
        fields: dict[str, Any] = {"t": t, "low": low.tolist(), "high": high.tolist(), "projected": projected}
        if (old := request.get("contrast")) is not None:
            new, sure = choose_contrast(image[0], labels[0])
            if not old or (sure and not Contrast(*old).suits(new)):
                fields["contrast"] = list(asdict(new).values())
        payload = image.astype(self.dtype, copy=False).tobytes() + labels.astype("<i4").tobytes()
        if signal:
            payload += flat(partial(signal.read, t, labels=self.recent.labels(t))).astype("<f4").tobytes()
        if request.get("ahead") and image.size <= AHEAD_PIXELS and not projected:
            self._ahead.put((t, region, signal))
        return Message(fields | {"signal": bool(signal)}, payload)

    def _image(self, t: int, region: Region) -> Voxels:
        image = self.recent.image(t, region)
        return (self.recent.labels(t).read(region) != 0) * LABELS_ONLY_GREY if image is None else image

    def _signal(self, name: str) -> ShownSignal:
        if name not in self._signals:
            self._signals[name] = ShownSignal(self.results, name, KEPT_FRAMES)
        return self._signals[name]

    def read_ahead(self) -> None:
        """For ever, decode what is next to the last slice shown, a band at a time, and never during a request."""
        while True:
            t, (z, y, x), signal = self._ahead.get()
            at = self.frames.index(t)
            near = [(t, z.start + step * side) for step in (1, AHEAD_SLICES) for side in (1, -1)]
            near += [(other, z.start) for other in self.frames[max(at - 1, 0) : at + 2]]
            for (frame, plane), top in itertools.product(near, range(y.start, y.stop, AHEAD_ROWS)):
                self._idle.wait()
                if self._ahead.empty() and 0 <= plane < self.shape[0]:
                    with suppress(MorulaError):  # It is reported if the user goes there.
                        labels = self.recent.labels(frame)
                        band = (slice(plane, plane + 1), slice(top, min(top + AHEAD_ROWS, y.stop)), x)
                        self.recent.image(frame, band)
                        if signal and frame in signal.recent.images:
                            signal.read(frame, band, labels)


if __name__ == "__main__":
    pictures = Pictures()
    threading.Thread(target=pictures.read_ahead, daemon=True).start()
    serve(pictures.answer)
