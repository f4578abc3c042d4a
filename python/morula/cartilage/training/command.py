"""`morula cartilage train`: from labelled slices to a model's folder."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Container, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from morula.cartilage.card import Architecture, CartilageCard
from morula.cartilage.training import recipe as defaults
from morula.cartilage.training.cross_validation import cross_validate, train_final
from morula.cartilage.training.recipe import CartilageRecipe
from morula.cartilage.training.record import CartilageTrainingRecord
from morula.cartilage.training.scores import Score
from morula.cartilage.training.specimens import EmptySlices, LabelledScan, corrected_specimen, drawn_specimen
from morula.errors import MorulaError
from morula.extras import require_extra
from morula.folders.digests import digest
from morula.folders.training import training_in
from morula.images import VoxelSize
from morula.mentions import option
from morula.networks.folder import is_model, model_key, read_card
from morula.networks.hold_out import hold_out_last
from morula.networks.outcome import Training
from morula.progress import Progress, silent


def train(
    output: str | Path,
    results: Sequence[str | Path] = (),
    *,
    images: Sequence[str | Path] = (),
    masks: Sequence[str | Path] = (),
    labels: Collection[int] = (),
    empty_slices: EmptySlices = "auto",
    voxel_size: VoxelSize | None = None,
    model: str | Path | None = None,
    folds: int | None = None,
    hold_out: float | Container[int] | None = None,
    steps: int | None = None,
    minutes: float | None = None,
    model_voxel_size: float | None = None,
    patch: int | None = None,
    batch: int | None = None,
    learning_rate: float | None = None,
    cross_entropy: float | None = None,
    neighbours: int | None = None,
    depth: int | None = None,
    residual: bool | None = None,
    selu: bool | None = None,
    deep_supervision: bool | None = None,
    augment: bool = True,
    seed: int = 0,
    progress: Progress = silent,
) -> Training[list[Score]]:
    """Train a model on the corrected slices of `results` folders, and on `images` with their `masks`. A repeat resumes.

    `model` is one to fine-tune. `hold_out` is what to score on instead of learning from: a share of the specimens (of
    the slices, if there is one specimen), or the numbers of slices. `docs/cartilage.md` explains each option.
    """
    if len(images) != len(masks) or not (images or results):
        raise MorulaError(
            f"Give {option('images')} and {option('masks')} once for each scan, or a folder with corrected slices."
        )
    if folds is not None and hold_out is not None:
        raise MorulaError(
            f"{option('folds')} and {option('hold_out')} are two ways to score a model. Give one of them."
        )
    require_extra("train", "Training")
    start = None if model is None else Path(model)
    card = read_card(start, CartilageCard) if start else None
    switches = {"depth": depth, "residual": residual, "selu": selu, "deep_supervision": deep_supervision}
    architecture = _architecture(switches | {"neighbours": neighbours}, card)
    specimens = [corrected_specimen(Path(folder), voxel_size, labels) for folder in results]
    for scan, mask in zip(images, masks, strict=True):
        specimens.append(drawn_specimen(scan, mask, voxel_size, labels, empty_slices, progress))
    learnt, held = _split(_once_each(specimens), hold_out)
    pixel_um = card.pixel_um if card else statistics.median_low(min(each.scan.voxel_size[1:]) for each in learnt)
    recipe = CartilageRecipe.checked(
        architecture=architecture,
        model_voxel_size=_given(model_voxel_size, pixel_um),
        steps=_given(steps, defaults.FINE_TUNING_STEPS if card else defaults.STEPS),
        minutes=minutes,
        learning_rate=_given(learning_rate, defaults.FINE_TUNING_RATE if card else defaults.LEARNING_RATE),
        cross_entropy=_given(cross_entropy, defaults.CROSS_ENTROPY),
        patch=_given(patch, defaults.LARGE_PATCH_PX),
        batch=_given(batch, defaults.BATCH),
        augment=augment,
        folds=folds,
        seed=seed,
    )
    longest = max(max(each.scan.shape_at(recipe.model_voxel_size)) for each in specimens)
    if patch is None and longest <= defaults.LARGE_PATCH_PX:
        recipe = recipe.model_copy(update={"patch": defaults.SMALL_PATCH_PX})
    if folds and folds > (count := len({each.scan.checksums for each in learnt})):
        raise MorulaError(
            f"{option('folds', folds)} needs as many specimens, and there are {count}. Use fewer, or "
            f"{option('hold_out')}."
        )
    inputs = [(each.key, each.scan.planes.fingerprint(), each.scan.voxel_size, each.indices) for each in learnt + held]
    new = CartilageTrainingRecord(
        folder=Path(output),
        key=digest(inputs, recipe.model_dump_json(), start and model_key(start)),
        recipe=recipe,
        started_from=str(start.resolve()) if start else None,
        learnt_from=[(each.scan.planes.source.path, len(each.indices)) for each in learnt],
        notes=[note for each in specimens for note in (*each.scan.notes, *each.notes)],
    )
    if card and (folds or held) and any(each.scan.intensities in card.intensities for each in held or learnt):
        new.notes.append(f"{model} has already learnt from a scan that is scored, so the scores may be too high.")
    with training_in(new.folder, new) as earlier:
        # A model that was deleted is trained again.
        deleted = earlier.steps and not is_model(new.folder)
        training = new if deleted else earlier.model_copy(update={"folder": new.folder})
        if not training.steps:
            cross_validate(training, learnt, start, progress)
            train_final(training, learnt, held, start, progress)
    return training.outcome()


def _given(value: Any, default: Any) -> Any:
    return default if value is None else value


def _architecture(switches: dict[str, Any], card: CartilageCard | None) -> dict[str, Any]:
    base = (card.architecture if card else Architecture(neighbours=defaults.NEIGHBOURS)).model_dump()
    chosen = base | {name: _given(value, base[name]) for name, value in switches.items()}
    if card and chosen != base:
        raise MorulaError(f"Fine-tuning keeps the network of {option('model')}. Leave out the options that change it.")
    return chosen


def _once_each(specimens: list[LabelledScan]) -> list[LabelledScan]:
    """Of two masks for one slice the first counts, which is the corrected one if there is one."""
    seen: dict[object, set[int]] = {}
    kept = []
    for specimen in specimens:
        taken = seen.setdefault(specimen.scan.checksums, set())
        if indices := [index for index in specimen.indices if index not in taken]:
            kept.append(replace(specimen, indices=indices))
        taken.update(indices)
    return kept


def _split(
    specimens: list[LabelledScan], hold_out: float | Container[int] | None
) -> tuple[list[LabelledScan], list[LabelledScan]]:
    """Return what to learn from, and what to score on."""
    if not isinstance(hold_out, Container):
        return _split_by_share(specimens, hold_out) if hold_out else (specimens, [])
    learnt = [part for each in specimens if (part := each.only(lambda number: number not in hold_out)).indices]
    held = [part for each in specimens if (part := each.only(lambda number: number in hold_out)).indices]
    if not learnt or not held:
        raise MorulaError(
            f"{option('hold_out')} has {'all' if held else 'none'} of the labelled slices. Give some of them."
        )
    return learnt, held


def _split_by_share(specimens: list[LabelledScan], share: float) -> tuple[list[LabelledScan], list[LabelledScan]]:
    """A scan that is given with two masks is one specimen."""
    scans: dict[object, list[tuple[int, int]]] = defaultdict(list)
    for place, each in enumerate(specimens):
        scans[each.scan.checksums] += [(index, place) for index in each.indices]

    def with_only(slices: list[tuple[int, int]]) -> list[LabelledScan]:
        own = ([index for index, of in slices if of == place] for place in range(len(specimens)))
        return [replace(each, indices=indices) for each, indices in zip(specimens, own, strict=True) if indices]

    learnt, held = hold_out_last([sorted(slices) for slices in scans.values()], share)
    return with_only(learnt), with_only(held)
