"""How a new nucleus model compares with the one that it started from."""

from dataclasses import dataclass

from morula.evaluate.labels import LabelScore


@dataclass(frozen=True)
class BeforeAndAfter:
    """The scores of both models on the held-out frames, at IoU 0.5."""

    before: LabelScore
    """The score of the starting model or, for a training from scratch, of the bundled one."""
    after: LabelScore

    @property
    def is_worse(self) -> bool:
        """Whether the training has lowered the panoptic quality."""
        return self.after.panoptic_quality < self.before.panoptic_quality

    def lines(self, held_out: str, *, from_scratch: bool) -> list[str]:
        """Return both scores in words. `held_out` is such as "3 frames"."""
        scores = {"the bundled model" if from_scratch else "before": self.before, "now": self.after}
        return [f"On {held_out} held out, at IoU 0.5:"] + [
            f"  {name}: F1 {score.f1:.3f}, panoptic quality {score.panoptic_quality:.3f} "
            f"({score.true - score.right} of {score.true} missed, {score.predicted - score.right} false)"
            for name, score in scores.items()
        ]
