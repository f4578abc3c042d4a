"""What training a segmentation model gives."""

from dataclasses import dataclass
from pathlib import Path

from morula.evaluate.labels import LabelScore
from morula.segment.config import Thresholds
from morula.words import count

SIMULATED = "simulated scenes"


@dataclass(frozen=True)
class Training:
    """What a training did. Scores are at IoU 0.5 on the held-out frames, and None without any."""

    folder: Path
    learnt_from: list[str]
    held_out: list[str]
    steps: int
    minutes: float
    thresholds: Thresholds
    before: LabelScore | None
    """Of the starting model; from scratch, of the bundled one."""
    after: LabelScore | None
    from_scratch: bool

    def lines(self) -> list[str]:
        """For a person."""
        learnt, held = (
            SIMULATED if part == [SIMULATED] else count(len(part), "frame")
            for part in (self.learnt_from, self.held_out)
        )
        lines = []
        if self.steps:
            lines.append(f"Learnt from {learnt} in {count(self.steps, 'step')} ({self.minutes:.1f} minutes).")
        lines.append(
            f"Thresholds, chosen on {learnt}: probability {self.thresholds.prob}, overlap {self.thresholds.nms}."
        )
        if self.before and self.after:
            lines.append(f"On {held} held out, at IoU 0.5:")
            lines += [
                f"  {name}: F1 {score.f1:.3f}, panoptic quality {score.panoptic_quality:.3f} "
                f"({score.true - score.right} of {score.true} missed, {score.predicted - score.right} false)"
                for name, score in (
                    ("the bundled model" if self.from_scratch else "before", self.before),
                    ("now", self.after),
                )
            ]
            if self.after.panoptic_quality < self.before.panoptic_quality:
                lines.append(
                    "Note: the new model is the worse one there. Label more frames, or keep to the other model."
                )
        else:
            lines.append("Note: no frame was held out, so the model is not scored.")
        return [*lines, f"The model is in {self.folder}."]
