"""What the analysis finds for each nucleus, as further columns of an export."""

from morula.lineage import Lineage
from morula.pipeline.embryos import Given, prepare_embryo
from morula.pipeline.report import results_given
from morula.results import Results


def with_findings(results: Results, lineage: Lineage) -> Lineage:
    """The lineage with `fate` and each `SIGNAL_class` that any cell has. Fates set by hand count."""
    from morula.analyse.analysis import analyse

    if not lineage.is_cell.any():
        return lineage
    embryo, _ = prepare_embryo(results.path.name, results.path, lineage, results_given(results, Given()))
    found = analyse([embryo]).nuclei.filter(regex="^fate$|_class$").dropna(axis="columns", how="all")
    return Lineage(lineage.nuclei.drop(columns=found.columns, errors="ignore").join(found))
