from itertools import combinations

from matplotlib.text import Text

from morula.analyse.analysis import analyse
from morula.analyse.embryo import MeasuredEmbryo
from morula.lineage import Lineage
from morula.report.embryo.cycles import cycle_chart
from morula.report.embryo.groups import growth_chart
from morula.report.embryo.signals import signal_chart
from morula.report.style import house_style
from tests.analyse.cases import simulated

SIGNAL = "Cdx2-miRFP720 knock-in, homozygous (right camera)"
GROUPS = ["Untreated control, KSOM with DMSO", "Y-27632 at 20 µM from the 8-cell stage"]


def test_long_names_stay_whole_inside_the_figure_and_off_each_other():
    lineage = Lineage(simulated().nuclei.rename(columns={"Cdx2_mean": f"{SIGNAL}_mean"}))
    analysis = analyse([MeasuredEmbryo(group, lineage, 15, group) for group in GROUPS])
    with house_style():
        for chart in (cycle_chart(analysis), signal_chart(analysis, analysis.splits[0]), growth_chart(analysis)):
            figure = chart.figure
            figure.draw_without_rendering()
            texts = [text for text in figure.findobj(Text) if any(map(str.islower, text.get_text()))]
            boxes = {text: text.get_window_extent() for text in texts if text.get_visible()}
            assert any(SIGNAL in " ".join(text.get_text().split()) for text in boxes)
            assert not [text for text, box in boxes.items() if figure.bbox.padded(1).count_contains(box.corners()) < 4]
            assert not [(a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])]
