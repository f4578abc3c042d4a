"""The child process that holds an annotation file: what the keys mean while stages are labelled."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from morula.arrays import Voxels
from morula.errors import MorulaError
from morula.fiji.child import serve
from morula.fiji.corrector.commands import COMMANDS, KeyCommand
from morula.fiji.corrector.planes import Fields, PlaneService, colour, listed
from morula.images import Planes, open_planes
from morula.progress import Progress, counted
from morula.stage import key_frames
from morula.stage.annotations import read_annotations
from morula.stage.editor import labelling
from morula.stage.layout import PREDICTED, EmbryoId
from morula.stage.timeline import UNLABELLED, FrameStages, frame_labels
from morula.words import count

KEYS, EMBRYOS = "Key frames", "Embryos"
OTHERS = (
    KeyCommand(KEYS, "remove", ("Delete", "Backspace"), "Remove the stage on show"),
    KeyCommand(KEYS, "stop", ("X",), "Label no later frames"),
    KeyCommand(KEYS, "take_prediction", ("P",), "Take the prediction"),
    KeyCommand(KEYS, "next_key", ("Tab",), "Next key frame"),
    KeyCommand(KEYS, "previous_key", ("Shift+Tab",), "Previous key frame"),
    KeyCommand(EMBRYOS, "next_embryo", ("N", "Enter"), "Next embryo"),
    KeyCommand(EMBRYOS, "previous_embryo", ("Shift+N",), "Previous embryo"),
    KeyCommand(EMBRYOS, "next_unlabelled", ("U",), "Next without labels"),
    KeyCommand(EMBRYOS, "next_faulty", ("F",), "Next with a faulty row"),
    COMMANDS["undo"],
    COMMANDS["redo"],
)
WHOLE_MOVIE_PIXELS = 2**28
"""A movie up to this size is read at once: the paper's public files cannot be decoded frame by frame."""


class StageService(PlaneService):
    """The stack is as large and as long as the largest movie, and shows one embryo at a time."""

    def open(self, request: Fields, progress: Progress) -> Fields:
        crops, path, stages = Path(request["path"]), request.get("annotations"), request.get("stages")
        self.labels = self.closer.enter_context(labelling(crops, Path(path) if path else None, stages))
        self.embryos, self.names = list(self.labels.movies), self.labels.stages.names
        self.planes: dict[EmbryoId, Planes] = {}
        for embryo in counted(self.embryos, "Opening the movies", progress):
            with suppress(MorulaError):  # It is reported if the user goes there.
                self.planes[embryo] = open_planes(self.labels.movies[embryo])
        movies = list(self.planes.values()) or [open_planes(self.labels.movies[self.embryos[0]])]
        self.numbers = range(max(map(len, movies)))
        self.shape = max(each.shape[0] for each in movies), max(each.shape[1] for each in movies)
        self.embryo = next((each for each in self.planes if not self.labels.intervals(each)), self.embryos[0])
        self._whole = lru_cache(1)(lambda embryo: self._movie(embryo).read())
        sizes = {each.pixel_size for each in movies}
        dtype = np.result_type(*{each.dtype for each in movies})
        return {
            "movie": self.movie(crops.resolve().name, "Frame", dtype, sizes.pop() if len(sizes) == 1 else None),
            "commands": listed("This stage begins here", self.names, OTHERS),
            "log": list(self.labels.annotations.problems),
        }

    def pixels(self, t: int) -> tuple[Voxels, Voxels]:
        movie, blank = self._movie(self.embryo), np.zeros(self.shape, np.uint8)
        if t >= len(movie):
            return blank, blank
        image = self._whole(self.embryo)[t] if len(movie) * blank.size <= WHOLE_MOVIE_PIXELS else movie[t]
        spare = np.subtract(self.shape, image.shape).tolist()
        return np.pad(image, [(n // 2, n - n // 2) for n in spare], constant_values=np.median(image)), blank

    def describe(self) -> Fields:
        annotations, frames = self.labels.annotations, len(self.planes.get(self.embryo, self.numbers))
        labelled = sum(bool(annotations.intervals.get(embryo)) for embryo in self.embryos)
        faults = f"  ·  {count(len(annotations.problems), 'fault')} in the file (F)" * bool(annotations.problems)
        problems = " ".join(self.labels.problems(self.embryo))
        return {
            "headline": f"Embryo {self.embryos.index(self.embryo) + 1} of {len(self.embryos)}: {self.embryo}",
            "advice": problems or "Go to the first frame of each stage, and press its key.",
            "about": f"Every key is saved in {self.labels.path.name}{faults}",
            "tally": f"{labelled:,} of {count(len(self.embryos), 'embryo')} labelled",
            "spans": [
                {"first": first, "last": last, "name": self.names[stage], "colour": colour(stage)}
                for stage, first, last in key_frames.runs(self.labels.read(self.embryo, frames))
                if stage != UNLABELLED
            ],
        }

    def choose(self, t: int, place: int) -> None:
        self._write(key_frames.begin(self._stages(t), t, place), f"Frame {t} is {self.names[place]}.")

    def remove(self, t: int) -> None:
        stages = self._stages(t)
        if stages[t] == UNLABELLED:
            raise MorulaError(f"Frame {t} has no stage.")
        self._write(key_frames.remove(stages, stages[t]), f"Removed {self.names[stages[t]]}.")

    def stop(self, t: int) -> None:
        self._write(key_frames.stop(self._stages(t), t), f"The frames after {t} have no stage.")

    def take_prediction(self, t: int) -> None:
        path = self.labels.crops / PREDICTED
        if not path.exists() or not (found := read_annotations(path, self.labels.stages).intervals.get(self.embryo)):
            raise MorulaError("This embryo's stages have not been predicted. Classify the movies first.")
        self._write(frame_labels(found, self.labels.stages, len(self._stages(0))), "Took the prediction: check it.")

    def next_key(self, t: int) -> None:
        self.jump([first for _, first, _ in key_frames.runs(self._stages(0))], t, 1, "key frame")

    def previous_key(self, t: int) -> None:
        self.jump([first for _, first, _ in key_frames.runs(self._stages(0))], t, -1, "key frame")

    def next_embryo(self, t: int) -> None:
        self._turn_to(self._others()[:1], "There is no other embryo.")

    def previous_embryo(self, t: int) -> None:
        self._turn_to(self._others()[-1:], "There is no other embryo.")

    def next_unlabelled(self, t: int) -> None:
        self._turn_to([each for each in self._others() if not self.labels.intervals(each)], "All others are labelled.")

    def next_faulty(self, t: int) -> None:
        self._turn_to(list(filter(self.labels.problems, self._others())), "No other embryo here has a faulty row.")

    def undo(self, t: int) -> None:
        self.embryo, self.message = self.labels.undo(), "Undid the last change."

    def redo(self, t: int) -> None:
        self.embryo, self.message = self.labels.redo(), "Redid the change."

    def click(self, t: int, point: list[float], travel: bool) -> None:
        """A click in the image means nothing here."""

    def _movie(self, embryo: EmbryoId) -> Planes:
        return self.planes[embryo] if embryo in self.planes else open_planes(self.labels.movies[embryo])

    def _stages(self, t: int) -> FrameStages:
        if t >= (frames := len(self._movie(self.embryo))):
            raise MorulaError(f"This embryo's movie ends at frame {frames - 1}.")
        return self.labels.read(self.embryo, frames)

    def _write(self, stages: FrameStages, message: str) -> None:
        self.labels.write(self.embryo, stages)
        self.message = message + (f" The faulty row is kept in {self.labels.kept.name}." if self.labels.kept else "")

    def _others(self) -> list[EmbryoId]:
        at = self.embryos.index(self.embryo)
        return self.embryos[at + 1 :] + self.embryos[:at]

    def _turn_to(self, embryos: list[EmbryoId], refusal: str) -> None:
        if not embryos:
            raise MorulaError(refusal)
        self.embryo, self.go = embryos[0], 0


if __name__ == "__main__":
    serve(StageService().answer)
