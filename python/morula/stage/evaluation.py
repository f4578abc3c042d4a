"""`evaluate`: a model against labels, on embryos that it did not learn from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from morula.arguments import Paths, paths
from morula.errors import MorulaError
from morula.folders.figures import FIGURES
from morula.folders.outputs import OutputRecord, check_outputs, owning, renewing
from morula.progress import Progress, counted, silent
from morula.stage.classifier import Classifier
from morula.stage.labelled import LabelledEmbryo, find_labelled
from morula.stage.layout import REPORT, EmbryoId
from morula.stage.scoring import METHODS, StageScores
from morula.stage.stages import Stages
from morula.stage.timeline import FrameStages
from morula.tables import write_table
from morula.words import count

SCORES, TRANSITIONS = "scores.csv", "transitions.csv"
OUTPUTS = (SCORES, TRANSITIONS, REPORT, FIGURES)


class EvaluationRecord(OutputRecord):
    """Which model was scored on which labels."""

    FILE = "evaluation.json"

    model: Path
    model_key: str
    crops: list[Path]
    annotations: list[Path]


@dataclass(frozen=True)
class StageEvaluation:
    """What `evaluate` found."""

    report: Path
    scores: StageScores
    notes: list[str]

    def lines(self) -> list[str]:
        """What to tell the user."""
        return [
            *(f"Note: {note}" for note in self.notes),
            f"On {count(len(self.scores.truth), 'embryo')} that the model did not learn from:",
            *self.scores.lines(),
            f"Confusion matrices and timing: {self.report}",
        ]


def evaluate(
    crops: Paths,
    output: str | Path,
    *,
    model: str | Path,
    annotations: Paths | None = None,
    progress: Progress = silent,
) -> StageEvaluation:
    """Score the network alone, the paper's rules and Viterbi decoding, all on the same outputs of the network."""
    from morula.stage.report.evaluation import write_evaluation

    classifier, folder = Classifier(Path(model)), Path(output)
    stages = classifier.card.named or classifier.card.stages
    labelled, notes = find_labelled(paths(crops), paths(annotations), stages)
    if not (unseen := [each for each in labelled if str(each.embryo) not in classifier.card.learnt_from]):
        raise MorulaError(f"{model} learnt from all of these embryos, so a score would flatter it. Label some others.")
    if len(unseen) < len(labelled):
        notes.append(f"Left out: {count(len(labelled) - len(unseen), 'embryo')} that the model learnt from.")
    record = EvaluationRecord(
        model=Path(model).resolve(), model_key=classifier.key, crops=paths(crops), annotations=paths(annotations)
    )
    with owning(folder, record):
        check_outputs(folder, EvaluationRecord, OUTPUTS)
        scores = score(classifier, unseen, stages, progress)
        with renewing(folder, record, OUTPUTS):
            write_table(folder / SCORES, scores.summary())
            write_table(folder / TRANSITIONS, scores.transitions("viterbi"))
            write_evaluation(folder / REPORT, scores, record.model.name, notes)
    return StageEvaluation(folder / REPORT, scores, notes)


def score(classifier: Classifier, labelled: list[LabelledEmbryo], stages: Stages, progress: Progress) -> StageScores:
    """Score each method of decoding.

    `stages` may be more than the model knows: frames that are labelled with those count as wrong.
    """
    places = np.array([stages.names.index(name) for name in classifier.card.stages.names])
    decoded: dict[str, dict[EmbryoId, FrameStages]] = {method: {} for method in METHODS}
    for each in counted(labelled, "Scoring embryos", progress):
        probabilities, _ = classifier.classify(each.planes)
        decoded["network"][each.embryo] = places[probabilities.argmax(axis=1)]
        decoded["paper"][each.embryo] = places[classifier.decode(probabilities, "paper")]
        decoded["viterbi"][each.embryo] = places[classifier.decode(probabilities, "viterbi")]
    return StageScores(stages, {each.embryo: each.labels(stages) for each in labelled}, decoded)
