"""Do the labels explain the images? A failure is judged on the median frame."""

from collections.abc import Iterator

import pandas as pd

from morula.mentions import option
from morula.verdict.findings import Finding
from morula.words import count

DARKNESS = {"negative": 0.7, "noise": 0.42}
"""The darkness above which detail is dark on bright, or as much dark as bright. Stacks of nuclei have under 0.4."""
SURE = 0.8
"""A confidence that overrules the darkness, as in tissue so dense that its gaps are the detail."""
MEMBRANE_RIM = 0.9
"""The light around labels, over theirs, that suggests membranes. Around nuclei it falls to between 0.2 and 0.7."""
UNLABELLED = {"failed": 0.55, "check": 0.3}
"""The share of the bright signal outside all labels, from which each verdict is given."""
CONFIDENCE = {"failed": 0.74, "check": 0.78}
"""The confidence below which each verdict is given. Real stacks of nuclei have 0.8 to 0.92, and blurred noise 0.73.
The bundled model accepts nothing below 0.65."""
EMPTY_FRAMES = {"failed": 0.9, "check": 0.05}
"""The share of frames without nuclei, above which each verdict is given."""
POOR_FRAMES = 0.2
"""The share of frames with poor labels, above which the result is to be checked."""
SIZE_MISMATCH = 1.5
"""The factor beyond which a model sees nuclei poorly."""
CHANNEL = "Check that the channel is the one that shows nuclei."
TRAINING = (
    f"Look at the outlines. If they are wrong, give {option('nucleus_size')}, or correct a few frames and train a "
    "model."
)


def judge_images(evidence: pd.DataFrame, counts: "pd.Series[int]") -> Iterator[Finding]:
    """Find what the images say against the labels. Both arguments have a row for each frame."""
    typical = evidence.median()
    empty = float((counts == 0).mean())
    # A model that gives no confidence is believed if its labels stand out, and leave little unexplained.
    stands_out = typical["rim"] < MEMBRANE_RIM and typical["unlabelled"] < UNLABELLED["check"]
    is_sure = stands_out and not typical["confidence"] < SURE
    if typical["darkness"] > DARKNESS["noise"] and not is_sure:
        like = "dark on bright, like a negative" if typical["darkness"] > DARKNESS["negative"] else "like noise"
        yield Finding("failed", "channel", f"The images look {like}. {CHANNEL}")
    if empty > EMPTY_FRAMES["failed"]:
        advice = f" Check the voxel size too; if both are right, give {option('nucleus_size')}." * bool(len(evidence))
        yield Finding("failed", "channel", f"{empty:.0%} of the frames show no nuclei. {CHANNEL}{advice}")
    if typical["rim"] > MEMBRANE_RIM:
        yield Finding("failed", "channel", f"The labels are no brighter than what surrounds them. {CHANNEL}")

    unlabelled = f"{typical['unlabelled']:.0%} of the bright signal has no label."
    unsure = f"The model is unsure of what it found (confidence {typical['confidence']:.2f})."
    if typical["unlabelled"] > UNLABELLED["failed"]:
        yield Finding(
            "failed", "channel", f"{unlabelled} {CHANNEL} If it is, check the nucleus size, or train a model."
        )
    if typical["confidence"] < CONFIDENCE["failed"]:
        yield Finding("failed", "channel", f"{unsure} {CHANNEL} If it is, check the nucleus size, or train a model.")
    poor = evidence.index[
        (evidence["unlabelled"] > UNLABELLED["check"]) | (evidence["confidence"] < CONFIDENCE["check"])
    ]
    if len(poor) > POOR_FRAMES * len(counts):
        where = f"{len(poor)} of {count(len(counts), 'frame')}, first in frame {poor[0]}"
        yield Finding(
            "check", "training", f"The model is unsure, or leaves bright signal without a label, in {where}. {TRAINING}"
        )
    if empty > EMPTY_FRAMES["check"]:
        yield Finding("check", "field", f"{empty:.0%} of the frames show no nuclei. Did the embryo leave the field?")


def judge_given_size(given_um: float, typical: "pd.Series[float]") -> Iterator[Finding]:
    """A size that the user gave, against the nuclei that were found with it."""
    found, confidence = typical["nucleus_size_um"], typical["confidence"]
    remedy = f"Give {option('nucleus_size', 0)} to have the size found."
    if not confidence >= CONFIDENCE["failed"]:
        yield Finding("failed", "nucleus size", f"No clear nuclei were found at a size of {given_um:g} um. {remedy}")
    elif not 1 / SIZE_MISMATCH < found / given_um < SIZE_MISMATCH:
        yield Finding("check", "nucleus size", f"The nuclei are {found:.1f} um wide, not {given_um:g}. {remedy}")
