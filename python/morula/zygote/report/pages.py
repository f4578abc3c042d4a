"""The reports of one embryo and of a cohort."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from morula.mentions import option
from morula.report.page import Block, Check, Page, Section, Table, Widget
from morula.results.manifest import Verdict
from morula.zygote import flags, records
from morula.zygote.comparisons import SIDES, event_measures
from morula.zygote.parameters import PARAMETERS, USUAL
from morula.zygote.records import ZygoteSettings
from morula.zygote.report.slider_pictures import SliderPictures
from morula.zygote.summaries import EVENT_NAMES, SIGNIFICANCE, STATIONARY_SHARE, ZygoteTables

RESEARCH_ONLY = "For research use only. Not for diagnosis, or for choosing embryos."
FILES = {
    records.FRAMES: "has every parameter in every frame.",
    records.SERIES: "has each parameter's Dickey-Fuller test.",
    records.EMBRYOS: "has the events, and one value of each parameter, for each embryo.",
    records.COHORT: "has the layout of the paper's Table 3.",
}
PRONUCLEI = ("first", "second", "third")
CURVES = {
    "Pronuclei, count": {"pn_count": "pronuclei"},
    "Pronuclei, area (µm²)": {f"pn{number}_sz_um2": name for number, name in enumerate(PRONUCLEI, 1)},
    "Cytoplasm, area (µm²)": {"cm_size_um2": "area"},
    "Zona, thickness (µm)": {"zp_thickness_um": "thickest quarter", "zp_thickness_mean_um": "mean"},
    "Perivitelline space (µm)": {"pvs_mean_um": "mean width"},
    "Between the pronuclei (µm)": {"pn_dist_um": "first to second"},
    "Pronuclei to the centre (µm)": {f"pn{number}_dist_cen_um": name for number, name in enumerate(PRONUCLEI, 1)},
    "Cytoplasm, radius (µm)": {"cm_r_mean_um": "mean"},
    "SD of radius and thickness (µm)": {"cm_r_std_um": "cytoplasm's radius", "zp_thickness_std_um": "zona's thickness"},
    "Grey value, mean": {"cm_i_mean": "cytoplasm", "zp_g_mean": "zona"},
    "Grey value, SD": {"cm_i_std": "cytoplasm", "zp_g_std": "zona"},
    "Share of the zona that is seen": {"zp_seen_fraction": "share"},
}
"""For each panel, its columns and the words for each curve."""
RULE = "A stationary parameter is summed up by its median, any other by its value in the middle frame that has one."


def embryo_page(
    tables: ZygoteTables,
    slider: SliderPictures,
    pixel_um: float,
    settings: ZygoteSettings,
    notes: Sequence[str],
    verdict: Verdict,
) -> Page:
    """Outlines over a time slider, the curves, and the summary."""
    embryo, frames = tables.embryos.iloc[0], tables.frames
    shown = frames[frames["t"].isin(list(slider.pictures))]
    data = {
        "pictures": [slider.pictures[t] for t in shown["t"]],
        "columns": {name: _plain(shown[name]) for name in shown.columns.drop("embryo")},
        "curves": list(CURVES.items()),
        "flags": flags.MEANINGS,
        "events": {
            text: int(embryo[f"{name}_t"]) for name, text in EVENT_NAMES.items() if pd.notna(embryo[f"{name}_t"])
        },
    }
    summary = pd.DataFrame(
        {
            "Parameter": row["parameter"],
            "Description": PARAMETERS[row["parameter"]].description,
            "Value": _number(row["value"], PARAMETERS[row["parameter"]].unit),
            "Frames": row["frames"],
            "ADF p": _chance(row["adf_p"]),
            "Series": "" if pd.isna(row["adf_p"]) else "stationary" if row["stationary"] else "non-stationary",
        }
        for row in tables.series.to_dict("records")
    )
    caption = f"Stationary means that the augmented Dickey-Fuller test gives p < {SIGNIFICANCE:g}. {RULE}"
    checks = [*_checks(embryo, frames, settings), *(Check("Input", "note", note) for note in notes)]
    if verdict.causes:
        checks.insert(
            0, Check("Verdict", "look", f"Look first at the {' and the '.join(verdict.causes)}, as said above.")
        )
    facts = {"pronuclei": _number(embryo["pn_count"], digits=0)}
    return Page(
        str(embryo["embryo"]),
        f"{RESEARCH_ONLY} Frames: {len(frames)}. Pixel: {pixel_um:g} µm.",
        [
            Section(
                "Outlines and curves",
                [Widget("morula.zygote", "zygote", ("viewer.js", "curves.js", "player.js"), data)]
                if len(shown)
                else [],
            ),
            Section("Checks", [checks, *_origin(frames, settings)]),
            Section("Summary", [Table("One value for each parameter", caption, summary)]),
        ],
        facts | {text.lower(): _when(embryo, name) for name, text in EVENT_NAMES.items()},
        FILES,
        verdict,
    )


def cohort_page(
    title: str, tables: ZygoteTables, comparisons: pd.DataFrame, failed: Mapping[str, str], verdict: Verdict
) -> Page:
    """The paper's Table 3, and a row for each embryo. With `comparisons`, call it inside `house_style`."""
    cohort = pd.DataFrame(
        {
            "Structure": row["structure"],
            "Parameter": row["parameter"],
            "Description": row["description"],
            "Stationary in": f"{row['embryos_stationary']:.0f}/{row['embryos_tested']:.0f}" if row["kind"] else "",
            "Kind": row["kind"],
            "Value": row["value"],
            "n": row["embryos"],
            "Shapiro-Wilk p": _chance(row["shapiro_p"]),
        }
        for row in tables.cohort.to_dict("records")
    )
    caption = (
        f"A parameter is stationary if the augmented Dickey-Fuller test says so in more than {STATIONARY_SHARE:.0%} of "
        f"the embryos. {RULE} Values are mean ± SD where the Shapiro-Wilk test gives p ≥ {SIGNIFICANCE:g}, else median "
        "(quartiles)."
    )
    embryos = pd.DataFrame(
        {"Embryo": embryo["embryo"], "Group": embryo["group"], "Verdict": embryo["verdict"]}
        | {"Frames measured": embryo["frames_measured"]}
        | {"Pronuclei": _number(embryo["pn_count"], digits=0)}
        | {text: _when(embryo, name) for name, text in EVENT_NAMES.items()}
        | {f"{PARAMETERS[name].description} ({PARAMETERS[name].unit})": _number(embryo[name]) for name in USUAL}
        for _, embryo in tables.embryos.iterrows()
    )
    embryos = embryos.dropna(axis="columns", how="all").fillna("")
    faults = [Check(name, "look", f"Not measured: {message}") for name, message in failed.items()]
    pages = {f"{name}/{records.REPORT}": "shows its outlines and curves." for name in tables.embryos["embryo"]}
    origin = f"Times count from insemination where {option('start')} was given, else from the first frame."
    each = Table("Each embryo", f"{origin} Each embryo's own report is linked at the foot of this page.", embryos)
    return Page(
        title,
        RESEARCH_ONLY,
        [
            Section("Left out", [faults] if faults else []),
            Section("Cohort", [Table("Morphokinetic parameters", caption, cohort)]),
            Section("Groups", _group_blocks(tables.embryos, comparisons) if len(comparisons) else []),
            Section("Embryos", [each]),
        ],
        {"embryos": str(len(embryos)), "frames measured": f"{tables.embryos['frames_measured'].sum():,}"},
        pages | FILES | ({records.COMPARISONS: "has the tests between groups."} if len(comparisons) else {}),
        verdict,
    )


def _group_blocks(embryos: pd.DataFrame, comparisons: pd.DataFrame) -> list[Block]:
    from morula.zygote.report.group_chart import group_chart

    events = zip(event_measures(embryos), EVENT_NAMES.values(), strict=True)
    names = {name: (text, "minutes" if name.endswith("_min") else "frame") for name, text in events}
    drawn = [name for name in (*names, *USUAL) if name in set(comparisons["measure"])]
    names |= {name: (parameter.description, parameter.unit) for name, parameter in PARAMETERS.items()}
    rows = pd.DataFrame(
        {
            "Measure": names[test["measure"]][0],
            "Between": " / ".join(test[side] for side in SIDES),
            "Medians": " / ".join(_number(test[f"median_{side}"]) for side in SIDES),
            "Unit": names[test["measure"]][1],
            "Embryos": " / ".join(str(test[f"embryos_{side}"]) for side in SIDES),
            "p": _chance(test["p_embryos"]),
        }
        for test in comparisons.to_dict("records")
    )
    caption = (
        "These are two-sided rank-sum tests over embryos, not corrected for their number. An embryo whose movie does "
        "not show an event is left out of that event's test. A test needs two embryos in each group."
    )
    return [group_chart(embryos, {name: names[name] for name in drawn}), Table("Tests", caption, rows)]


def _checks(embryo: pd.Series, frames: pd.DataFrame, settings: ZygoteSettings) -> list[Check]:
    measured = int(embryo["frames_measured"])
    text = f"{measured} of {len(frames)} are measured, {frames['corrected'].sum()} corrected or confirmed by a person."
    checks = [Check("Frames", "good" if measured else "look", text)]
    for flag, meaning in flags.MEANINGS.items():
        if (flagged := frames["flag"] == flag).any():
            spans = frames["t"][flagged].groupby((~flagged).cumsum()).agg(["min", "max"]).to_numpy()
            text = ", ".join(str(first) if first == last else f"{first} to {last}" for first, last in spans)
            checks.append(Check(flag.capitalize().replace("_", " "), "note", f"{meaning}, so not measured: {text}."))
    for name, (least, most, published) in USUAL.items():
        if pd.notna(embryo[name]):
            parameter, usual = PARAMETERS[name], least <= embryo[name] <= most
            text = f"{parameter.description}: {_number(embryo[name], parameter.unit)}. Published: {published}."
            advice = "" if usual else " Check the outlines."
            checks.append(Check(parameter.structure, "good" if usual else "look", text + advice))
    if settings.model is None:
        text = "The bundled model was trained on simulated zygotes alone. Look through the outlines before using them."
        checks.append(Check("Model", "note", text))
    return checks


def _origin(frames: pd.DataFrame, settings: ZygoteSettings) -> list[str]:
    origin = "the first frame" if settings.start is None else "insemination"
    return [f"Times count from {origin}."] if frames["time_min"].notna().any() else []


def _when(embryo: pd.Series, event: str) -> str:
    t, minutes = embryo[f"{event}_t"], embryo[f"{event}_min"]
    return "not seen" if pd.isna(t) else f"frame {t:.0f}" + ("" if pd.isna(minutes) else f", {minutes / 60:.1f} h")


def _number(value: float, unit: str = "", digits: int = 1) -> str:
    """A value as text. From 200 up it has no decimals."""
    return "\N{EN DASH}" if pd.isna(value) else f"{value:,.{digits * (value < 200)}f} {unit}".strip()


def _chance(p: float) -> str:
    return "" if pd.isna(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"


def _plain(column: pd.Series) -> list[Any]:
    return [None if pd.isna(each) else round(each, 3) if isinstance(each, float) else each for each in column.tolist()]
