"""Whether a plate's stages can be trusted, from its own embryos and what the model learnt from."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from morula.results.manifest import Verdict
from morula.stage import layout
from morula.stage.classifier import StageCard
from morula.stage.finding.objects import UNCHANGING
from morula.stage.folder import FieldRecord
from morula.stage.novelty import is_novel
from morula.stage.omissions import size_advice
from morula.stage.outcomes import OUTCOME_FRAMES, StagedEmbryo
from morula.verdict.findings import Finding, verdict_of
from morula.words import count

SURE = 0.6
"""An outcome with less confidence is worth a look."""
MOST_DOUBTFUL = 0.1
"""The share of the embryos that may be in doubt. They can change a share of outcomes by as much."""
UNLIKE = 1.3
"""A size or an interval that is off the model's by this factor is another."""


def judge_plate(
    card: StageCard,
    staged: Sequence[StagedEmbryo],
    outcomes: pd.DataFrame,
    fields: Sequence[FieldRecord],
    unread: int,
    settings: Iterable[Finding],
) -> Verdict:
    """The verdict on a plate.

    `unread` counts the damaged positions, and `settings` are the findings of `judge_settings`.
    """
    if not staged:
        advice = size_advice(fields[0]) if fields else "Crop the movie again."
        return verdict_of([Finding("failed", "field", f"No embryo was found. {advice}")], "")
    findings = [*_appearance(card, staged), *dict.fromkeys(settings), *_confidence(outcomes)]
    findings += _counting(fields, unread, staged)
    return verdict_of(findings, "The embryos look like those that the model learnt from, and it is sure of most.")


def judge_settings(card: StageCard, interval: float | None, size: tuple[float, float] | None) -> Iterator[Finding]:
    """Findings on an interval or an embryo size that is not the model's."""
    pairs = {
        "minutes between frames": (interval, card.interval_min),
        "um as the embryos' length": (size and size[0], card.embryo_size_um and card.embryo_size_um[0]),
    }
    for what, (own, learnt) in pairs.items():
        if own and learnt and not 1 / UNLIKE < own / learnt < UNLIKE:
            text = f"The model learnt with {learnt:g} {what}, and here it is {own:g}. Check the filmstrips."
            yield Finding("check", "movie", text)


def _appearance(card: StageCard, staged: Sequence[StagedEmbryo]) -> Iterator[Finding]:
    if not card.appearances:
        text = (
            "The model has no record of its training pictures, so it names a stage for anything. Check the filmstrips, "
            "or train a model on your own embryos."
        )
        yield Finding("check", "training", text)
    if unknown := sum(each.is_unknown for each in staged):
        text = (
            f"Unknown, as unlike those that the model learnt from: {unknown} of {count(len(staged), 'embryo')}. Check "
            "the model, the sizes and the focus. If the filmstrips show good embryos, label some and train on them too."
        )
        yield Finding("failed" if unknown == len(staged) else "check", "training", text)
    late = [each for each in staged if not each.is_unknown and is_novel(each.novelty[-OUTCOME_FRAMES:])]
    if len(late) > MOST_DOUBTFUL * len(staged):
        text = (
            f"The last frames of {count(len(late), 'embryo')}, such as {late[0].embryo}, are unlike any that the model "
            "learnt from. Check their outcomes in the filmstrips."
        )
        yield Finding("check", "training", text)


def _confidence(outcomes: pd.DataFrame) -> Iterator[Finding]:
    if (unsure := int((outcomes["confidence"] < SURE).sum())) > MOST_DOUBTFUL * len(outcomes):
        text = f"The model is unsure of {unsure} of {count(len(outcomes), 'outcome')}. Label those, and train again."
        yield Finding("check", "training", text)


def _counting(fields: Sequence[FieldRecord], unread: int, staged: Sequence[StagedEmbryo]) -> Iterator[Finding]:
    if unread:
        yield Finding("check", "movie", f"{count(unread, 'position')} could not be read. The notes say why.")
    used = {each.embryo for each in staged}
    still = sum(thing.still for field in fields for embryo, thing in field.embryos.items() if embryo in used)
    still += sum(thing.rejected == UNCHANGING for field in fields for thing in field.things)
    if still > MOST_DOUBTFUL * len(staged):
        text = (
            f"Nothing changes in {count(still, 'object')}, so the deaths may be miscounted. "
            f"Check in {layout.FIELD_PICTURE} that dead embryos were kept, and debris was not."
        )
        yield Finding("check", "field", text)
