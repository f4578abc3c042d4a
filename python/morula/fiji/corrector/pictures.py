"""The child process that reads slices of the image and of the labels. It writes nothing."""

import itertools
import queue
import threading
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np

from morula.correct.frames import RecentFrames
from morula.errors import MorulaError
from morula.fiji.child import Message, serve
from morula.fiji.corrector.contrast import Contrast, choose_contrast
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
        self._ahead: queue.SimpleQueue[tuple[int, Region]] = queue.SimpleQueue()
        self._idle = threading.Event()

    def answer(self, request: Message, progress: Progress) -> Message:
        """One request."""
        fields = request.fields
        self._idle.clear()
        try:
            return self.open(fields["path"]) if fields["do"] == "open" else self.picture(fields)
        finally:
            self._idle.set()

    def open(self, path: str) -> Message:
        """Say what the hyperstack is like."""
        results = open_results(path)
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
        return Message(
            fields | {"voxel_size": voxel_size, "interval": manifest.interval_min, "bits": 8 * self.dtype.itemsize}
        )

    def picture(self, request: dict[str, Any]) -> Message:
        """The box `low` to `high` of frame `t`, cut to the frame: its pixels, then its labels as 32-bit integers.

        With `contrast`, the reply says how to display it: as in the request if that still suits, else afresh.
        """
        t = request["t"]
        low = np.clip(request["low"], 0, np.subtract(self.shape, 1))
        high = np.clip(request["high"], low + 1, self.shape)
        z, y, x = map(slice, low.tolist(), high.tolist())
        labels = self.recent.labels(t).read((z, y, x))
        if (image := self.recent.image(t, (z, y, x))) is None:
            image = (labels != 0) * LABELS_ONLY_GREY
        fields: dict[str, Any] = {"t": t, "low": low.tolist(), "high": high.tolist()}
        if (old := request.get("contrast")) is not None:
            new, sure = choose_contrast(image[0], labels[0])
            if not old or (sure and not Contrast(*old).suits(new)):
                fields["contrast"] = list(asdict(new).values())
        if request.get("ahead") and image.size <= AHEAD_PIXELS:
            self._ahead.put((t, (z, y, x)))
        return Message(fields, image.astype(self.dtype, copy=False).tobytes() + labels.astype("<i4").tobytes())

    def read_ahead(self) -> None:
        """For ever, decode what is next to the last slice shown, a band at a time, and never during a request."""
        while True:
            t, (z, y, x) = self._ahead.get()
            at = self.frames.index(t)
            near = [(t, z.start + step * side) for step in (1, AHEAD_SLICES) for side in (1, -1)]
            near += [(other, z.start) for other in self.frames[max(at - 1, 0) : at + 2]]
            for (frame, plane), top in itertools.product(near, range(y.start, y.stop, AHEAD_ROWS)):
                self._idle.wait()
                if self._ahead.empty() and 0 <= plane < self.shape[0]:
                    with suppress(MorulaError):  # It is reported if the user goes there.
                        self.recent.labels(frame)
                        self.recent.image(
                            frame, (slice(plane, plane + 1), slice(top, min(top + AHEAD_ROWS, y.stop)), x)
                        )


if __name__ == "__main__":
    pictures = Pictures()
    threading.Thread(target=pictures.read_ahead, daemon=True).start()
    serve(pictures.answer)
