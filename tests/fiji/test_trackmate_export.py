"""The export, in TrackMate's own reader and writer."""

import pandas as pd

from morula.lineage import KEY, PARENT, POSITION
from morula.lineage.formats import read_lineage
from morula.lineage.formats.trackmate import write_trackmate
from morula.simulate import Microscope, lineage_in_frame, simulate_embryo


def load_and_save(path, copy):
    from morula.fiji.java import java_class
    from morula.fiji.trackmate import PACKAGE

    file = java_class("java.io.File")
    reader = java_class(f"{PACKAGE}.io.TmXmlReader")(file(str(path)))
    blank = java_class("ij.IJ").createImage("blank", "8-bit", 8, 8, 2)
    model, settings = reader.getModel(), reader.readSettings(blank)
    writer = java_class(f"{PACKAGE}.io.TmXmlWriter")(file(str(copy)))
    writer.appendModel(model)
    writer.writeToFile()
    analysers = [str(each.getKey()) for each in (*settings.getEdgeAnalyzers(), *settings.getTrackAnalyzers())]
    return str(reader.getErrorMessage()), int(model.getTrackModel().nTracks(True)), analysers


def test_trackmate_reads_the_export_and_saves_the_same_lineage(in_fiji, tmp_path):
    lineage = lineage_in_frame(simulate_embryo(seed=0, frames=30), Microscope())
    write_trackmate(tmp_path / "é 1.xml", lineage, interval=15)
    errors, trees, analysers = in_fiji(load_and_save, tmp_path / "é 1.xml", tmp_path / "saved.xml")
    assert (errors, trees) == ("", 9) and {"Edge target", "Track index"} <= set(analysers)
    columns = [*KEY, *PARENT, *POSITION]
    pd.testing.assert_frame_equal(read_lineage(tmp_path / "saved.xml").nuclei[columns], lineage.nuclei[columns])
