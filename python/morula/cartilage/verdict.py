"""Whether a scan's mask can be trusted, from the scan and from what the model learnt."""

from collections.abc import Iterator, Sequence

from morula.cartilage.card import CartilageCard
from morula.cartilage.intensities import IntensityCheck
from morula.cartilage.scan import Scan
from morula.mentions import option
from morula.results.manifest import Verdict
from morula.verdict.findings import Finding, verdict_of

POOR_DICE = 0.5
"""Under this Dice, a model's masks have more wrong voxels than twice their right ones."""
MOST_COARSER = 2.0
"""Pixels so many times the model's, once enlarged, lack the detail that it learnt from."""


def judge_mask(scan: Scan, card: CartilageCard, intensity_checks: Sequence[IntensityCheck], is_empty: bool) -> Verdict:
    """The verdict on a mask.

    It cannot tell the structure from other tissue that looks the same, and its good line says so.
    """
    findings = [*_sampling(scan, card), *_training(card, intensity_checks)]
    if is_empty:
        findings.append(Finding("failed", "training", "The mask is empty. Check the voxel size and the model."))
    good = "The scan is like those that the model learnt from. The report shows whether other tissue is marked too."
    return verdict_of(findings, good)


def _sampling(scan: Scan, card: CartilageCard) -> Iterator[Finding]:
    if (pixel_um := max(scan.voxel_size[1:])) > MOST_COARSER * card.pixel_um:
        text = (
            f"The scan has pixels of {pixel_um:g} um and the model of {card.pixel_um:g} um. Check "
            f"{option('voxel_size')}, or train a model at this size."
        )
        yield Finding("check", "voxel size", text)


def _training(card: CartilageCard, intensity_checks: Sequence[IntensityCheck]) -> Iterator[Finding]:
    if not card.intensities:
        text = (
            "The model was imported, so this scan cannot be compared with its training scans. Check the mask in the "
            "report; if it is wrong, correct some slices and train on them."
        )
        yield Finding("check", "training", text)
    if unlike := ", ".join(each.name.lower() for each in intensity_checks if not each.alike):
        text = (
            f"This scan's intensities are unlike the training scans' ({unlike}). Poor staining or other scanner "
            "settings do that, and the mask may be wrong. Correct some slices, and train on them."
        )
        yield Finding("check", "training", text)
    if card.dice is not None and card.dice < POOR_DICE:
        text = f"The model's Dice was only {card.dice:.2f} when it was trained. Train it for longer, or on more slices."
        yield Finding("check", "training", text)
