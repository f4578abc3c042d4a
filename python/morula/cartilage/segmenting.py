"""`morula cartilage segment`: a scan's mask, a slice at a time."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.cartilage.card import Card
from morula.cartilage.intensities import likenesses
from morula.cartilage.scan import Scan, survey
from morula.cartilage.segment_report import Findings, write_report
from morula.cartilage.slices import SliceSegmenter
from morula.errors import MorulaError
from morula.images import Planes, VoxelSize, open_planes, write_planes
from morula.networks.folder import model_key, read_card, read_network
from morula.progress import Progress, counted, silent
from morula.results import digest
from morula.results.figures import FIGURES
from morula.results.masks import MaskClass, Masks, is_masks, open_masks, writing_masks
from morula.results.outputs import OutputRecord, check_outputs, remove_outputs, renewing

WORKFLOW = "cartilage"
REPORT, MASK_FILES = "report.html", ("mask.tif", "mask.nii.gz")
OUTPUTS = (*MASK_FILES, REPORT, FIGURES)


class Record(OutputRecord):
    """Which model made a folder's mask."""

    FILE = "segment.json"

    model: str


@dataclass(frozen=True)
class Segmentation:
    """What `segment` found."""

    mask: Path
    report: Path
    volume_mm3: float
    warnings: tuple[str, ...]
    """Reasons to distrust the mask."""
    notes: tuple[str, ...]

    def lines(self) -> list[str]:
        """What to tell the user."""
        return [
            f"The mask holds {self.volume_mm3:.4g} cubic millimetres: {self.mask}",
            *(f"Warning: {warning}" for warning in self.warnings),
            *(f"Note: {note}" for note in self.notes),
            f"Open {self.report} in a browser to check it.",
        ]


def segment(
    source: str | Path,
    output: str | Path,
    *,
    model: str | Path,
    voxel_size: VoxelSize | None = None,
    progress: Progress = silent,
) -> Segmentation:
    """Write a scan's mask on its own grid, and a report. A repeat resumes, and keeps and uses corrected slices.

    `voxel_size` is in micrometres. It is needed, once for each folder, where the scan's files do not state it.
    """
    output, model = Path(output), Path(model)
    card, network = read_card(model, Card), read_network(model)
    planes = open_planes(source)
    _check_folder(output, planes)
    classes = (MaskClass(WORKFLOW),)
    if is_masks(output) and (earlier := open_masks(output)).record.belongs_to(planes):
        voxel_size = voxel_size or earlier.voxel_size
        classes = earlier.classes if len(earlier.classes) == 1 else classes
    scan = survey(planes, voxel_size)
    shape = scan.shape_at(card.pixel_um)
    method = digest(model_key(model), scan.voxel_size)
    with writing_masks(output, planes, classes, workflow=WORKFLOW, method=method, voxel_size=scan.voxel_size) as masks:
        if masks.missing():
            # They would otherwise outlive an interrupted run as if they were its results.
            remove_outputs(output, Record, OUTPUTS)
            _compute(scan, shape, SliceSegmenter(network), masks, progress)
        areas: list[int] = []
        path, slices = output / f"mask{planes.mask_ending}", _measured(masks, areas, progress)
        with renewing(output, Record(model=str(model.resolve())), OUTPUTS):
            write_planes(
                path, slices, len(planes), like=planes, pixel_size=scan.voxel_size[1:], step=scan.voxel_size[0]
            )
            findings = Findings(scan, card, model, np.array(areas), likenesses(scan.intensities, card.intensities))
            write_report(output / REPORT, findings, masks, path.name)
    return Segmentation(path, output / REPORT, findings.volume_mm3, findings.warnings(), scan.notes)


def _check_folder(folder: Path, planes: Planes) -> None:
    """Refuse a folder in which a scan, or a user's own file, would be overwritten or added to."""
    first = planes.files[0].path.resolve()
    if first.is_relative_to(folder.resolve()) and (len(planes.files) > 1 or first.name in MASK_FILES):
        raise MorulaError(f"{folder} holds the scan's own files. Choose another folder for the results.")
    check_outputs(folder, Record, OUTPUTS)


def _compute(scan: Scan, shape: tuple[int, int], segmenter: SliceSegmenter, masks: Masks, progress: Progress) -> None:
    """While the network has one slice, a second thread reads the next and stores the last."""
    numbers = masks.missing()
    index_of = {number: index for index, number in enumerate(scan.planes.numbers)}
    images = scan.planes.stream(index_of[number] for number in numbers)
    prepared = (segmenter.prepared(image, scan.intensities, shape) for image in images)

    def store(number: int, probabilities: NDArray[np.float32]) -> None:
        masks.write_computed(number, segmenter.mask(probabilities, shape, scan.planes.shape))

    with ThreadPoolExecutor(1) as helper:
        coming: Future[Any] = helper.submit(next, prepared)
        stored: Future[None] = helper.submit(lambda: None)
        for number in counted(numbers, "Segmenting", progress):
            image, coming = coming.result(), helper.submit(lambda: next(prepared, None))
            probabilities = segmenter.probabilities(image)
            stored.result()
            stored = helper.submit(store, number, probabilities)
        stored.result()


def _measured(masks: Masks, areas: list[int], progress: Progress) -> Iterator[NDArray[np.uint8]]:
    """The current slices. Each one's pixels are counted as it passes."""
    for number in counted(masks.numbers, "Writing the mask", progress):
        plane = masks.read(number)
        areas.append(int(np.count_nonzero(plane)))
        yield plane
