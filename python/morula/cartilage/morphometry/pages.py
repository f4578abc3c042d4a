"""The reports of `thickness` and `compare`."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from morula.cartilage.morphometry import pictures
from morula.cartilage.morphometry.folder import HISTOGRAM, MAP, MESH, REPORT, SLICES, SUMMARY
from morula.cartilage.morphometry.surface import LOOK_UNDER_VOXELS
from morula.cartilage.morphometry.thickness_map import ThicknessMap
from morula.report.charts import Chart
from morula.report.page import Block, Check, Page, Section, Table, write_page
from morula.report.style import BLUE, house_style, panels
from morula.words import sides

DEFINITION = (
    "A voxel's wall thickness is the diameter of the largest sphere that contains it and fits inside the mask. "
    "Corners and rims read thinner, because only small spheres fit there. "
    f"The surface shows the largest value within {LOOK_UNDER_VOXELS} voxels of each point."
)
STATISTICS = {
    "volume_mm3": "Volume (mm³)",
    "mean_um": "Mean (µm)",
    "sd_um": "SD (µm)",
    "p5_um": "5th percentile (µm)",
    "median_um": "Median (µm)",
    "p95_um": "95th percentile (µm)",
    "max_um": "Largest (µm)",
}
SCORES = {
    "dice": ("Dice", "Overlap of the whole masks: 1 is the same voxels, 0 none in common."),
    "median_slice_dice": ("Median Dice of a slice", "Among the slices in which either mask has something."),
    "surface_mean_um": ("Mean surface distance", "From each surface voxel to the nearest of the other mask."),
    "surface_p95_um": ("95% surface distance", "All but one surface voxel in 20 are this near."),
    "surface_max_um": ("Largest surface distance", "The Hausdorff distance. One stray speck can set it."),
    "spearman": (
        "Spearman correlation of the thickness histograms",
        "1 if their bins rank alike. It does not say that the same places are thick.",
    ),
}


def figure(value: float) -> str:
    """Three significant digits, and never an exponent."""
    return np.format_float_positional(value, 3, fractional=False, trim="-")


def score_rows(scores: Mapping[str, float]) -> list[tuple[str, str, str]]:
    """The name, value and meaning of each score that there is."""
    return [
        (name, f"{figure(scores[key])} µm" if key.endswith("_um") else f"{scores[key]:.4f}", meaning)
        for key, (name, meaning) in SCORES.items()
        if not math.isnan(scores.get(key, math.nan))
    ]


def write_thickness_page(
    folder: Path, name: str, measured: ThicknessMap, table: pd.DataFrame, notes: Sequence[str]
) -> None:
    """Write the report of one mask. `table` is the histogram."""
    found, top_um = measured.distribution.statistics(), pictures.colour_top(measured)
    facts = {
        "median thickness": f"{figure(found.median_um)} µm",
        "mean": f"{figure(found.mean_um)} µm",
        "largest": f"{figure(found.max_um)} µm",
        "volume": f"{figure(found.volume_mm3)} mm³",
    }
    files = {
        MAP: "has each voxel's thickness in micrometres, and 0 outside. It opens in Fiji.",
        MESH: f"is the surface, coloured from 0 to {top_um:g} µm, for MeshLab, ParaView or Blender.",
        HISTOGRAM: "has the voxels in each bin of thickness.",
        SUMMARY: "has the statistics.",
    }
    subtitle = f"Wall thickness, in {sides(measured.mask.shape)} voxels of {sides(measured.surface.voxel_size)} µm"
    with house_style():
        sections = [*_checks(notes), *_thickness_sections({name: measured}, table, {name: "percent"})]
        write_page(folder / REPORT, Page(name, subtitle, sections, facts, files))


def write_comparison_page(
    folder: Path,
    names: tuple[str, str],
    scores: Mapping[str, float],
    slices: pd.DataFrame,
    measured: Mapping[str, ThicknessMap],
    table: pd.DataFrame | None,
    notes: Sequence[str],
) -> None:
    """Write the report of a comparison.

    `measured` has both masks by their roles and `table` their histograms, where thickness was measured.
    """
    rows = score_rows(scores)
    facts = {name: value for name, value, _ in rows if name in (SCORES["dice"][0], SCORES["surface_mean_um"][0])}
    files = {SUMMARY: "has the scores.", SLICES: "has the Dice of each slice."}
    with house_style():
        listed = Table(
            "Scores", "Of the mask against the truth.", pd.DataFrame(rows, columns=["Score", "Value", "Meaning"])
        )
        sections = [*_checks(notes), Section("Agreement", [listed, _dice_by_slice(slices)])]
        if table is not None:
            columns = {role.capitalize(): f"{role}_percent" for role in measured}
            sections += _thickness_sections(dict(zip(columns, measured.values(), strict=True)), table, columns)
            files[HISTOGRAM] = "has each mask's voxels in each bin of thickness."
        write_page(folder / REPORT, Page(names[0], f"Compared with the truth, {names[1]}", sections, facts, files))


def _checks(notes: Sequence[str]) -> list[Section]:
    return [Section("Notes", [[Check("Input", "note", note) for note in notes]])] if notes else []


def _thickness_sections(
    masks: Mapping[str, ThicknessMap], table: pd.DataFrame, columns: Mapping[str, str]
) -> list[Section]:
    top_um = pictures.colour_top(*masks.values())
    found = {name: each.distribution.statistics() for name, each in masks.items()}
    rows = [
        {"": name} | {title: figure(getattr(each, key)) for key, title in STATISTICS.items()}
        for name, each in found.items()
    ]
    statistics = Table("Statistics", "Over all voxels, so thick parts weigh by their volume.", pd.DataFrame(rows))
    surface: list[Block] = [pictures.turning_surface(masks, top_um), DEFINITION, pictures.views(masks, top_um)]
    return [Section("Surface", surface), Section("Distribution", [pictures.histogram(table, columns), statistics])]


def _dice_by_slice(slices: pd.DataFrame) -> Chart:
    (axes,) = panels(height=1.8)
    occupied = slices[slices["mask_voxels"] + slices["truth_voxels"] > 0]
    axes.plot(occupied["slice"], occupied["dice"], ".", color=BLUE, markersize=4, clip_on=False)
    axes.set(xlabel="Slice", ylabel="Dice", ylim=(0, 1))
    return Chart("dice_by_slice", "Dice of each slice", "Slices that are empty in both are not drawn.", axes, slices)
