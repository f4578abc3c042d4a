"""`evaluate`: a model against labels, on embryos that it did not learn from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from morula.errors import MorulaError
from morula.progress import Progress, counted, silent
from morula.stage.classifier import Classifier
from morula.stage.decoding import Labels
from morula.stage.folder import RECORD, write_record, writing
from morula.stage.labelled import Labelled, Paths, find_labelled, paths
from morula.stage.layout import REPORT, Embryo
from morula.stage.scoring import METHODS, Scores
from morula.stage.stages import Stages
from morula.tables import write_table
from morula.words import count


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` found."""

    report: Path
    scores: Scores
    notes: list[str]

    def lines(self) -> list[str]:
        """For the user."""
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
) -> Evaluation:
    """Score the network alone, the paper's rules and Viterbi decoding, all on the same outputs of the network."""
    from morula.stage.report.evaluation import write_evaluation

    classifier, folder = Classifier(Path(model)), Path(output)
    stages = classifier.card.named or classifier.card.stages
    labelled, notes = find_labelled(paths(crops), paths(annotations), stages)
    if not (unseen := [each for each in labelled if str(each.embryo) not in classifier.card.learnt_from]):
        raise MorulaError(f"{model} learnt from all of these embryos, so a score would flatter it. Label some others.")
    if len(unseen) < len(labelled):
        notes.append(f"Left out: {count(len(labelled) - len(unseen), 'embryo')} that the model learnt from.")
    with writing(folder, "evaluation") as record:
        scores = score(classifier, unseen, stages, progress)
        (folder / REPORT).unlink(missing_ok=True)
        record.settings = {"model": str(Path(model).resolve()), "model_key": classifier.key}
        record.settings |= {
            name: list(map(str, paths(each))) for name, each in (("crops", crops), ("annotations", annotations))
        }
        write_record(folder / RECORD, record)
        write_table(folder / "scores.csv", scores.summary())
        write_table(folder / "transitions.csv", scores.transitions("viterbi"))
        write_evaluation(folder / REPORT, scores, Path(model).resolve().name, notes)
    return Evaluation(folder / REPORT, scores, notes)


def score(classifier: Classifier, labelled: list[Labelled], stages: Stages, progress: Progress) -> Scores:
    """`stages` may be more than the model knows: frames that are labelled with those count as wrong."""
    places = np.array([stages.names.index(name) for name in classifier.card.stages.names])
    decoded: dict[str, dict[Embryo, Labels]] = {method: {} for method in METHODS}
    for each in counted(labelled, "Scoring embryos", progress):
        probabilities = classifier.probabilities(each.planes)
        decoded["network"][each.embryo] = places[probabilities.argmax(axis=1)]
        decoded["paper"][each.embryo] = places[classifier.decode(probabilities, "paper")]
        decoded["viterbi"][each.embryo] = places[classifier.decode(probabilities, "viterbi")]
    return Scores(stages, {each.embryo: each.labels(stages) for each in labelled}, decoded)
