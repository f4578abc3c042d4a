"""Giving a results folder its stained embryo, with what the user says of the stains, and taking it away."""

from collections.abc import Mapping

from morula.analyse.embryo import ICM, TE
from morula.analyse.stains import Marks
from morula.atomic import remove_file
from morula.errors import MorulaError
from morula.images import write_labels
from morula.mentions import option
from morula.pipeline.paired_movies import TAKEN_NAMES
from morula.pipeline.stained.from_images import DNA, StackImages
from morula.pipeline.stained.pictures import KEPT, keep_planes
from morula.pipeline.stained.record import StainedStack
from morula.results import Results
from morula.results.folder import MATCH, MATCHES, STAINED_LABELS
from morula.words import listed

MOST_STAINS = 6
"""The analysis counts the cells of each combination of stains, and each further stain doubles those."""


def with_settings(
    stack: StainedStack, fates: Mapping[str, str], thresholds: Mapping[str, float], frame: int | None
) -> StainedStack:
    """Check the names of the stains, and add the settings to those that the stack has."""
    if len(stack.stains) > MOST_STAINS:
        raise MorulaError(
            f"{stack.name} has {len(stack.stains)} channels or columns that could be stains: {listed(stack.stains)}. "
            f"Choose up to {MOST_STAINS} with {option('stains')}."
        )
    for name in stack.stains:
        if not name.strip() or not name.isprintable() or name in (*TAKEN_NAMES, DNA):
            raise MorulaError(
                f"A stain cannot be named '{name}'. Give it another name with {option('stains')}, such as Cdx2=2."
            )
    names = {name.casefold(): name for name in stack.stains} | {name: name for name in stack.stains}
    for name in (*fates, *thresholds):
        if name.casefold() not in names:
            known = f"Its stains are {listed(stack.stains, MOST_STAINS)}" if stack.stains else "It has none"
            raise MorulaError(f"{stack.name} has no stain named {name}. {known}; name them with {option('stains')}.")
    marks = {names.get(name) or names[name.casefold()]: _marks(name, text) for name, text in fates.items()}
    levels = {names.get(name) or names[name.casefold()]: level for name, level in thresholds.items()}
    settings = {"marks": stack.marks | marks, "thresholds": stack.thresholds | levels}
    return stack.model_copy(update=settings | {"frame": stack.frame if frame is None else frame})


def _marks(name: str, text: str) -> Marks:
    fates = [part.strip().upper() for part in text.split("/")]
    if fates == ["NONE"]:
        return None, None
    if fates not in ([ICM], [TE], [ICM, TE], [TE, ICM]):
        raise MorulaError(
            f"{option('fates', {name: text})} names no fate. Write {name}=ICM or {name}=TE for its positive cells, "
            f"{name}=TE/ICM if the negative ones are ICM, or {name}=none."
        )
    return fates[0], fates[1] if len(fates) > 1 else None


def keep_stack(results: Results, stack: StainedStack, images: StackImages | None) -> None:
    """The record comes last, so a kill never leaves it with another stack's pictures."""
    forget_stack(results)
    if images and stack.voxel_size_um:
        with results.guarding(STAINED_LABELS, inside=MATCH):
            write_labels(results.path / MATCH / STAINED_LABELS, images.labels, stack.voxel_size_um)
        keep_planes(results, images.labels, images.channels, stack.voxel_size_um)
    stack.write(results.path / MATCH)


def forget_stack(results: Results) -> None:
    """A person's changes stay, for the same stack may be matched again."""
    results.begin("measure")
    remove_file(results.path / MATCH / StainedStack.FILE)
    remove_file(results.work / KEPT)
    results.discard(STAINED_LABELS, MATCHES, inside=MATCH)
