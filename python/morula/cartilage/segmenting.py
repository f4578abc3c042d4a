"""`morula cartilage segment`: a scan's mask, a slice at a time."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from morula.cartilage.card import CartilageCard
from morula.cartilage.components import Components
from morula.cartilage.inference import segment_slices
from morula.cartilage.intensities import intensity_checks
from morula.cartilage.scan import Scan, survey
from morula.cartilage.segment_report import Projections, SegmentedScan, write_report
from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.folders.figures import FIGURES
from morula.folders.outputs import OutputRecord, check_outputs, remove_outputs, renewing
from morula.images import Planes, PlanesSource, VoxelSize, open_planes, write_planes
from morula.masks.folder import MaskClass, Masks, is_masks, open_masks, writing_masks
from morula.masks.naming import check_same_images
from morula.mentions import option
from morula.networks.folder import model_key, read_card, read_network
from morula.networks.layers import Layer
from morula.progress import Progress, counted, silent
from morula.results.manifest import Verdict
from morula.threads import ahead

WORKFLOW = "cartilage"
REPORT, MASK_FILES = "report.html", ("mask.tif", "mask.nii.gz")
OUTPUTS = (*MASK_FILES, REPORT, FIGURES)


class SegmentationRecord(OutputRecord):
    """Which model made a folder's mask."""

    FILE = "segment.json"

    model: str
    largest: int | None = None
    found_voxels: dict[str, int] = {}
    """The mask's voxels before smaller pieces were dropped, by the digest of what computed them."""
    verdict: Verdict | None = None


@dataclass(frozen=True)
class Segmentation:
    """What `segment` found."""

    mask: Path
    report: Path
    volume_mm3: float
    verdict: Verdict
    notes: tuple[str, ...]

    @property
    def warnings(self) -> tuple[str, ...]:
        """The verdict's reason, unless that is good."""
        return () if self.verdict.state == "good" else (self.verdict.reason,)

    def lines(self) -> list[str]:
        """What to tell the user."""
        return [
            f"The mask holds {self.volume_mm3:.4g} cubic millimetres: {self.mask}",
            self.verdict.line,
            *(f"Note: {note}" for note in self.notes),
            f"Open {self.report} in a browser to check it.",
        ]


def segment(
    source: str | Path | PlanesSource,
    output: str | Path,
    *,
    model: str | Path,
    voxel_size: VoxelSize | None = None,
    largest: int | None = None,
    progress: Progress = silent,
) -> Segmentation:
    """Write a scan's mask on its own grid, and a report. A repeat resumes, and keeps and uses corrected slices.

    `voxel_size` is in micrometres. It is needed, once for each folder, where the scan's files do not state it.
    With `largest`, only so many of the separate 3D pieces that the model finds are kept.
    """
    if largest is not None and largest < 1:
        raise MorulaError(f"{option('largest', largest)} would keep nothing. Give the number of pieces to keep.")
    check_not_results(source.path if isinstance(source, PlanesSource) else source)
    output, model = Path(output), Path(model)
    card, network = read_card(model, CartilageCard), read_network(model)
    planes = open_planes(source)
    _check_folder(output, planes)
    classes = (MaskClass(WORKFLOW),)
    if is_masks(output) and (earlier := open_masks(output)).record.belongs_to(planes):
        voxel_size = voxel_size or earlier.voxel_size
        classes = earlier.classes if len(earlier.classes) == 1 else classes
    scan = survey(planes, voxel_size)
    scan.shape_at(card.pixel_um)
    method = digest(model_key(model), scan.voxel_size, largest)
    with writing_masks(output, planes, classes, workflow=WORKFLOW, method=method, voxel_size=scan.voxel_size) as masks:
        if masks.missing():
            # They would otherwise outlive an interrupted run as if they were its results.
            remove_outputs(output, SegmentationRecord, OUTPUTS)
            _compute(scan, card, network, masks, progress)
        record = SegmentationRecord(model=str(model.resolve()), largest=largest)
        notes = (*scan.notes, _keep_largest(masks, largest, record, progress)) if largest else scan.notes
        projections = Projections(len(planes), planes.shape)
        path = output / f"mask{planes.mask_ending}"
        with renewing(output, record, OUTPUTS), ahead(_current(masks, projections)) as current:
            steps = counted(masks.numbers, "Writing the mask", progress)
            slices = (plane for _, plane in zip(steps, current, strict=True))
            write_planes(
                path, slices, len(planes), like=planes, pixel_size=scan.voxel_size[1:], step=scan.voxel_size[0]
            )
            segmented = SegmentedScan(
                scan, card, model, projections, intensity_checks(scan.intensities, card.intensities), notes
            )
            write_report(output / REPORT, segmented, masks, path.name)
            record.verdict = segmented.verdict
    return Segmentation(path, output / REPORT, segmented.volume_mm3, segmented.verdict, notes)


def check_not_results(source: str | Path) -> None:
    """Refuse a results folder, whose masks would pass for scans."""
    if is_masks(source):
        scan = open_masks(source).record.source.path
        raise MorulaError(f'{source} is a results folder. Give its scan, "{scan}", with {option("output", source)}.')


def _check_folder(folder: Path, planes: Planes) -> None:
    """Refuse a folder in which a scan, or a user's own file, would be overwritten or added to."""
    first = planes.files[0].path.resolve()
    if first.is_relative_to(folder.resolve()) and (len(planes.files) > 1 or first.name in MASK_FILES):
        raise MorulaError(f"{folder} holds the scan's own files. Choose another folder for the results.")
    check_same_images(folder, planes.source, "scan")
    check_outputs(folder, SegmentationRecord, OUTPUTS)


def _compute(scan: Scan, card: CartilageCard, network: Layer, masks: Masks, progress: Progress) -> None:
    numbers = masks.missing()
    index_of = {number: index for index, number in enumerate(scan.planes.numbers)}
    dark = None if card.mirrored_edges else 0.0
    if card.z_scores:
        scan = scan.in_z_scores(card.pixel_um)
        dark = scan.intensities.standardised(np.zeros(1)).item()
    stacks = scan.stacks([index_of[number] for number in numbers], card.architecture.neighbours, card.pixel_um)
    found = segment_slices(network, stacks, scan.planes.shape, dark)
    with closing(found):
        for number, mask in zip(counted(numbers, "Segmenting", progress), found, strict=True):
            masks.write_computed(number, mask)


def _keep_largest(masks: Masks, largest: int, record: SegmentationRecord, progress: Progress) -> str:
    """Drop the model's other pieces, and say how much that was. Those that stay stay whole, so a repeat is safe."""

    def computed(task: str) -> Iterator[NDArray[np.uint8]]:
        return (masks.read(number, uncorrected=True) for number in counted(masks.numbers, task, progress))

    components, key = Components.of(computed("Finding pieces")), str(masks.record.computed_by)
    earlier = SegmentationRecord.read(masks.folder) or record
    found = earlier.found_voxels.get(key, int(components.voxels.sum()))
    remove_outputs(masks.folder, SegmentationRecord, OUTPUTS)
    record.found_voxels, record.digests = {key: found}, earlier.digests
    record.write(masks.folder)
    for z, plane in enumerate(computed("Dropping pieces")):
        if (components.ranks[z] >= largest).any():
            masks.write_computed(masks.numbers[z], components.largest(largest, z, plane))
    dropped = 1 - components.voxels[:largest].sum() / found if found else 0
    return f"{option('largest', largest)} dropped the smaller pieces, {dropped:.1%} of what the model found."


def _current(masks: Masks, projections: Projections) -> Iterator[NDArray[np.uint8]]:
    """The slices with their corrections. Each is measured as it passes."""
    for z, number in enumerate(masks.numbers):
        projections.add(z, plane := masks.read(number))
        yield plane
