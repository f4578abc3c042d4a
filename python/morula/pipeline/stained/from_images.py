"""Finding the nuclei of a stained stack, and measuring each stain in them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from morula.arrays import Floats
from morula.errors import MorulaError
from morula.images import Frame, Labels, Movie, VoxelSize, open_movie, read_given_labels
from morula.images.choices import choose_channel
from morula.images.files import image_files
from morula.images.given_labels import check_numbering
from morula.images.limits import check_voxel_size
from morula.images.readers import stored_frame
from morula.lineage import POSITION
from morula.measure.geometry import describe_nuclei
from morula.measure.signals import measure_signal
from morula.mentions import option
from morula.pipeline.paired_movies import CHANNEL_SUFFIX
from morula.pipeline.segment_jobs import segment_frame
from morula.pipeline.stained.record import StainedStack, columns_of
from morula.progress import Progress
from morula.segment import ModelChoice, find_models, model_names

DNA_DYES = re.compile(r"dapi|hoechst|draq|to-?pro|sytox|\bdna\b|nucle", re.IGNORECASE)
"""The words by which a channel's name says that it shows the nuclei."""
DNA = "Nuclei"
"""What the page calls that channel."""


@dataclass(frozen=True)
class StackReading:
    """How the stacks are to be read. `morula.match_stained` says what each means."""

    channel: int | str | None
    stains: Mapping[str, str]
    voxel_size: VoxelSize | None
    labels: Path | None
    model: ModelChoice | None
    nucleus_size: float | None


@dataclass(frozen=True, eq=False)
class StackImages:
    """What a stack has, and a table has not."""

    labels: Labels
    channels: Mapping[str, Frame]
    """The stack's channels by name, the nuclei first."""


def read_stained_images(path: Path, how: StackReading, progress: Progress) -> tuple[StainedStack, StackImages]:
    """Every channel is opened and checked before any time goes into segmenting."""
    channel, stains = _channels(path, how)
    movie = _one_stack(path, channel)
    if (size := how.voxel_size or movie.voxel_size) is None:
        raise MorulaError(
            f"{path} does not state its voxel size. Give it in micrometres, such as "
            f"{option('voxel_size', (1, 0.4, 0.4))}."
        )
    check_voxel_size(size)
    frames = {name: _beside(path, movie, name, source) for name, source in stains.items()}
    dna = next(iter(movie.frames.values()))
    if how.labels:
        check_numbering([given := _beside(path, movie, "", str(how.labels))])
        labels = read_given_labels(given)
    else:
        model = find_models(model_names(how.model or "bundled"), progress)[-1]
        labels = segment_frame(dna, size, model, how.nucleus_size or None).labels

    nuclei, notes = describe_nuclei(labels, size)[["label", *POSITION, "volume_um3"]], list(movie.notes)
    is_image = how.labels is None or not how.labels.samefile(path)
    light = _light(nuclei["z_um"].to_numpy(float), _measure(labels, dna, size)[2]) if is_image else 1.0
    for name, frame in frames.items():
        mean, _, net, saturated = _measure(labels, frame, size)
        nuclei = nuclei.assign(**{f"{name}_mean": mean, f"{name}_net": net / light})
        if clipped := int((saturated > 0).sum()):
            notes.append(f"{name} is saturated in {clipped} stained nuclei, so their values are too low.")
    stack = StainedStack(
        name=path.name, voxel_size_um=size, stains=list(frames), notes=notes, columns=columns_of(nuclei)
    )
    return stack, StackImages(labels, {DNA: dna} | frames)


def _channels(path: Path, how: StackReading) -> tuple[int | str | None, Mapping[str, str]]:
    """Give the channel of the nuclei, and the stains: unless the user names them, all the file's other channels."""
    if len(files := image_files(path)) > 1:
        return how.channel, how.stains
    contents = stored_frame(files[0], 0, 0).contents()
    dyes = [number for number, name in enumerate(contents.channels, 1) if DNA_DYES.search(name)]
    channel = dyes[0] if how.channel is None and len(dyes) == 1 else how.channel
    nuclear = choose_channel(path, contents, channel) or 0
    others = {
        name if name and contents.channels.count(name) == 1 else f"channel{at + 1}": str(at + 1)
        for at, name in enumerate(contents.channels)
        if at != nuclear
    }
    return channel, how.stains or others


def _one_stack(path: str | Path, channel: int | str | None) -> Movie:
    movie = open_movie(path, channel=channel)
    if len(movie.frames) > 1:
        raise MorulaError(f"{path} is a movie of {len(movie.frames)} frames. Give one stack of the fixed embryo.")
    return movie


def _beside(path: Path, movie: Movie, name: str, source: str) -> Frame:
    """Open a channel of the stack, another file, or `FILE#CHANNEL`."""
    file, channel = source, None
    if (parts := CHANNEL_SUFFIX.fullmatch(source)) and not Path(source).exists():
        file, channel = parts["path"], parts["channel"]
    elif name and not Path(source).suffix and (source.isdecimal() or not Path(source).exists()):
        file, channel = str(path), source
    try:
        other = _one_stack(file, channel)
    except MorulaError as error:  # That option is the nuclei's.
        raise MorulaError(str(error).replace(option("channel"), option("stains", {name: "CHANNEL"}))) from error
    if other.shape != movie.shape:
        raise MorulaError(f"{file} has the shape {other.shape}, and {path} {movie.shape}. Give the same embryo's.")
    return next(iter(other.frames.values()))


def _measure(labels: Labels, frame: Frame, size: VoxelSize) -> Floats:
    with frame.open() as volume:
        return measure_signal(labels, volume, (0, 0), size)[:, 1:].T


def _light(depth_um: Floats, dna: Floats) -> Floats:
    """Give the light that each nucleus's depth leaves, as the DNA dye's trend shows it; 1 in the middle."""
    if (lit := dna > 0).sum() < 2:
        return np.ones(len(dna))
    depth = depth_um - depth_um[lit].mean()
    return np.asarray(np.exp(depth * (depth[lit] @ np.log(dna[lit])) / ((depth[lit] ** 2).sum() or 1)))
