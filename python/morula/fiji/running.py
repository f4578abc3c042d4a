"""What Run Pipeline, its Preview, and Run Pipeline on Many Movies ask of Python."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import morula
from morula.commands.description import Keywords
from morula.errors import MorulaError
from morula.experiment.many import run_embryos
from morula.experiment.movies import find_movies
from morula.fiji.open_inputs import as_paths, named_image, unsaved_note
from morula.fiji.preview import frame_picture, with_latest_frame
from morula.fiji.replies import Reply, reply
from morula.fiji.run_settings import prefer_stated, run_options
from morula.images.opening import open_selection
from morula.images.selection import Reading, Selection
from morula.pipeline.inputs import attach_images
from morula.pipeline.settings import RunSettings, read_settings
from morula.pipeline.summary import Summary, summarise
from morula.pipeline.update import update
from morula.progress import Progress
from morula.results import writing
from morula.words import count


def run_one(given: Keywords, progress: Progress) -> tuple[Summary, list[str]]:
    """Run one movie, and return its summary and further notes."""
    image, folder = named_image(given["movie"]), Path(given["output"])
    with as_paths(given) as paths:
        notes = prefer_stated(options := run_options(paths), paths, image)
        found = morula.run(output=folder, **options, progress=with_latest_frame(progress, [folder]))
    return found, [*notes, *unsaved_note(image, paths["movie"])]


def preview(given: Keywords, progress: Progress) -> Reply:
    """Segment one frame as a run would, in a folder that is thrown away."""
    if not given["movie"]:
        raise MorulaError('"Movie" is empty. Choose the movie first.')
    with TemporaryDirectory() as folder, as_paths(given | {"output": folder}) as paths:
        notes = prefer_stated(options := run_options(paths), paths, named_image(given["movie"]))
        chosen = RunSettings.model_construct(**options)
        frames = list(open_selection(chosen.movie, chosen.selection.after(Selection()), Reading(survey=False)).frames)
        chosen.frames = [t := frames[len(frames) // 2] if given["preview"] is None else given["preview"]]
        with writing(Path(folder) / "preview", create=True) as results:
            inputs = {name: options[name] for name in ("movie", "labels", "voxel_size", "interval")}
            attach_images(results, **inputs, selection=chosen.selection)
            update(results, through="segment", model=chosen.model, nucleus_size=chosen.nucleus_size, progress=progress)
            found, (caption, picture) = summarise(results), frame_picture(results, t, with_side=True)
    return reply([found.verdict_line, found.input_line, *notes]) | {"caption": caption, "picture": picture}


def run_many(given: Keywords, progress: Progress) -> Reply:
    """Run the movies of a folder with the dialog's settings, or those of a settings file with its own."""
    source, output = Path(given["movies"]), Path(given["output"])
    embryos, notes = (read_settings(source), []) if source.suffix.lower() == ".toml" else _in_folder(source, given)
    many = run_embryos(embryos, output, None, None, with_latest_frame(progress, [output / name for name in embryos]))
    lines = [f"It finished {count(len(many.finished), 'movie')} of {len(embryos)}. The results are in {output}"]
    lines += [f"{name} failed: {message}" for name, message in many.failed.items()]
    lines += [f"{name}: {one.verdict_line}" for name, one in many.finished.items()]
    notes += [f"{name}: {note}" for name, one in many.finished.items() for note in one.notes]
    return reply([*lines, *notes, *many.notes], many.report)


def _in_folder(folder: Path, given: Keywords) -> tuple[dict[str, RunSettings], list[str]]:
    embryos, (movies, notes) = {}, find_movies(folder, Path(given["output"]))
    for name, movie in movies.items():
        options = run_options(own := given | {"movie": str(movie)})
        with suppress(MorulaError):  # A movie that cannot be opened fails in its turn, and stops no other.
            notes += [f"{name}: {note}" for note in prefer_stated(options, own)]
        embryos[name] = RunSettings.model_construct(**options)
    return embryos, notes
