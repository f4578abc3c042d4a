"""The export, in TrackMate's own reader and writer."""

import numpy as np
import pandas as pd

import morula
from morula.correct.commands import import_lineage, undo_last
from morula.correct.round_trip import parents_of
from morula.lineage import KEY, PARENT, POSITION
from morula.lineage.formats import open_lineage, read_lineage
from morula.lineage.formats.trackmate import write_trackmate
from morula.simulate import Microscope, lineage_in_frame, simulate_embryo
from tests.correct.flawed import MICROSCOPE, flawed_once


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


def edit_and_save(path, folder, cut, add, onto):
    """Delete the spot named `cut`, and put a new one at the place `add` into the gap before the spot named `onto`."""
    import jpype

    from morula.fiji.java import java_class
    from morula.fiji.trackmate import PACKAGE

    file = java_class("java.io.File")
    reader = java_class(f"{PACKAGE}.io.TmXmlReader")(file(str(path)))
    image = reader.readImage()
    model, settings = reader.getModel(), reader.readSettings(image)
    spots = {str(spot.getName()).split()[0]: spot for spot in model.getSpots().iterable(False)}
    graph = model.getTrackModel()
    scale, under = image.getCalibration(), []
    for spot in spots.values():
        x, y, z, t = (float(spot.getFeature(key)) for key in ("POSITION_X", "POSITION_Y", "POSITION_Z", "FRAME"))
        plane = image.getStack().getProcessor(image.getStackIndex(1, round(z / scale.pixelDepth) + 1, int(t) + 1))
        under.append(int(plane.get(round(x / scale.pixelWidth), round(y / scale.pixelHeight))))
    model.beginUpdate()
    model.removeSpot(spots[cut])
    gap = next(edge for edge in graph.edgesOf(spots[onto]) if graph.getEdgeTarget(edge) == spots[onto])
    before, new = graph.getEdgeSource(gap), java_class(f"{PACKAGE}.Spot")(*add[::-1], 5.0, -1.0)
    new.putFeature("POSITION_T", jpype.JDouble(0))
    model.removeEdge(gap)
    model.addSpotTo(new, java_class("java.lang.Integer")(int(spots[onto].getFeature("FRAME")) - 1))
    model.addEdge(new, before, -1)
    model.addEdge(new, spots[onto], -1)
    model.endUpdate()
    writer = java_class(f"{PACKAGE}.io.TmXmlWriter")(file(str(folder / "saved.xml")))
    writer.appendModel(model)
    writer.appendSettings(settings)
    writer.writeToFile()
    tables = java_class(f"{PACKAGE}.visualization.table.TrackTableView")
    display = java_class(f"{PACKAGE}.gui.displaysettings.DisplaySettings").defaultStyle()
    for analyser in ("EdgeFeatureCalculator", "TrackFeatureCalculator"):
        java_class(f"{PACKAGE}.features.{analyser}")(model, settings, False).process()
    tables.createSpotTable(model, display).exportToCsv(file(str(folder / "saved_spots.csv")))
    tables.createEdgeTable(model, display).exportToCsv(file(str(folder / "saved_edges.csv")))
    return str(reader.getErrorMessage()), under, [str(key) for key in model.getFeatureModel().getSpotFeatures()]


def test_edits_in_trackmate_come_back_from_its_file_and_from_its_tables(in_fiji, tmp_path_factory, tmp_path):
    flawed = flawed_once(tmp_path_factory.getbasetemp()).copy(tmp_path)
    path = morula.export_results(flawed.results, tmp_path / "é 1.xml", format="trackmate").path
    cut = next(key for key, parent in flawed.parents.items() if parent == flawed.mother)
    onto = next(key for key, parent in flawed.parents.items() if parent == flawed.missed)
    place = np.multiply(flawed.centre(flawed.missed), MICROSCOPE.voxel_size).tolist()
    names = [f"{t:03d}_{label:03d}" for t, label in (cut, onto)]
    errors, under, features = in_fiji(edit_and_save, path, tmp_path, names[0], place, names[1])
    assert errors == "" and np.median(under) > 128 and "MORULA_HISTONE_MEAN" in features
    for name in "saved.xml", "saved_spots.csv":
        assert open_lineage(tmp_path / name).interval == 15
        assert (
            "2 links changed, 1 nucleus added, 1 marked as spurious"
            in import_lineage(flawed.results, tmp_path / name)[0]
        )
        lineage = morula.open_results(flawed.results).lineage()
        assert parents_of(lineage)[onto][0] == flawed.missed[0] and cut in lineage.index[~lineage.is_cell]
        undo_last(flawed.results)
