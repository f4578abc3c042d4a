"""One lineage, in the files that other trackers save. Each writer returns the path that a user would give."""

import struct
import zipfile

import numpy as np
import pandas as pd

from morula.lineage import POSITION
from tests.lineages import link_set

VOXEL = (2.0, 0.5, 0.25)
INTERVAL = 15


def spots_of(lineage):
    """Ids that are not row numbers, in rows that are not in order."""
    nuclei, tracks = lineage.nuclei, lineage.tracks
    ids = 3 * np.arange(len(nuclei))[::-1]
    spots = pd.DataFrame({"id": ids, "parent": np.where(lineage.parents < 0, -1, ids[lineage.parents])})
    spots[["t", "label", "track"]] = nuclei[["t", "label", "track"]]
    spots["mother"] = nuclei["track"].map(tracks["parent_track"])
    spots["tree"] = lineage.origins(lineage.parents >= 0)
    spots[["z", "y", "x"]] = nuclei[POSITION].to_numpy()
    spots[["k", "j", "i"]] = nuclei[POSITION].to_numpy() / VOXEL
    return spots.sample(frac=1, random_state=0)


def save(path, header, table, encoding="utf-8", **options):
    path.write_bytes((header + table.to_csv(index=False, header=False, **options)).encode(encoding))
    return path


def trackmate(folder, lineage, edges=True):
    spots = spots_of(lineage).assign(name=lambda each: "ID" + each.id.astype(str), time=lambda each: each.t * 900.0)
    if edges:
        header = "LABEL,SPOT_SOURCE_ID,SPOT_TARGET_ID\n" + "Label,Source ID,Target ID\n" * 2 + ",,\n"
        save(folder / "e 1_edges.csv", header, spots.query("parent >= 0")[["name", "parent", "id"]])
    header = "LABEL,ID,TRACK_ID,POSITION_X,POSITION_Y,POSITION_Z,POSITION_T,FRAME,MEAN_INTENSITY_CH1\n"
    header += "Label,Spot ID,Track ID,X,Y,Z,T,Frame,Mean ch1\n" * 2 + ",,,(µm),(µm),(µm),(sec),,(counts)\n"
    columns = ["name", "id", "tree", "x", "y", "z", "time", "t", "label"]
    return save(folder / "e 1_spots.csv", header, spots[columns], "cp1252")


def old_trackmate(folder, lineage):
    spots = spots_of(lineage)
    links = spots.query("parent >= 0")[["label", "parent", "id"]]
    save(folder / "Links in tracks statistics.csv", " ,SPOT_SOURCE_ID,SPOT_TARGET_ID\n", links)
    header = " ,ID,TRACK_ID,POSITION_X,POSITION_Y,POSITION_Z,FRAME\n"
    return save(folder / "Spots in tracks statistics.csv", header, spots[["label", "id", "tree", *"xyzt"]])


def mastodon_tables(folder, lineage):
    spots = spots_of(lineage)
    header = '"Label","ID","Spot frame",' + '"Spot position",' * 3 + '"Spot radius"\n"","","","X","Y","Z",""\n'
    header += '"","","",' + '"(pixel)",' * 3 + '"(pixel)"\n'
    save(folder / "a-Spot.csv", header, spots[["id", "id", *"tijk", "label"]], quoting=1)
    header = "Label,ID,Link target IDs,Link target IDs\n,,Source spot id,Target spot id\n,,,\n"
    return save(folder / "a-Link.csv", header, spots.query("parent >= 0")[["id", "id", "parent", "id"]])


def imaris(folder, lineage, time="Time"):
    spots = spots_of(lineage).assign(unit="mm", tree=lambda each: each.tree + 10**9, end="")
    spots[[*"xyz"]] /= 1000
    spots["t"] = spots["t"] * 900.0 if "[s]" in time else spots["t"] + 1
    header = f"\nPosition\n ==================== \nPosition X,Position Y,Position Z,Unit,{time},TrackID,ID,\n"
    return save(folder / "a_Position.csv", header, spots[[*"xyz", "unit", "t", "tree", "id", "end"]])


def ultrack(folder, lineage):
    spots = spots_of(lineage).replace({"mother": {0: -1}})
    header = "track_id,t,z,y,x,id,parent_track_id,parent_id\n"
    return save(folder / "tracks.csv", header, spots[["track", *"tkji", "id", "mother", "parent"]])


def ultrack_without_ids(folder, lineage):
    spots = spots_of(lineage).replace({"mother": {0: -1}})
    return save(folder / "tracks.csv", "track_id,t,z,y,x,parent_track_id\n", spots[["track", *"tkji", "mother"]])


def btrack(folder, lineage):
    spots = spots_of(lineage).assign(dummy=0)
    spots["mother"] = spots["mother"].where(spots["mother"] > 0, spots["track"])
    spots = pd.concat([spots, spots.iloc[:1].assign(dummy=1, t=99)])
    rows = spots[["track", *"tijk", "mother", "tree", "dummy"]].astype(float)
    return save(folder / "tracks.csv", "ID t x y z parent root dummy\n", rows, sep=" ")


def ilastik(folder, lineage):
    spots = spots_of(lineage)
    spots["mother"] *= spots["t"] == spots.groupby("track")["t"].transform("min")
    header = "frame,labelimageId,trackId,parentTrackId," + ",".join(f"Center_of_the_object_{n}" for n in range(3))
    return save(folder / "a_CSV-Table.csv", header + "\n", spots[["t", "label", "track", "mother", *"ijk"]])


def mastodon_project(folder, lineage, names=None, per_um=4.0):
    """As BigStitcher leaves it: the unit is a micrometre, but the coordinates count the finest voxels."""
    spots = b"".join(
        struct.pack("<3di7d", *(per_um * row[POSITION[::-1]]), row["t"], *[1] * 7)
        for _, row in lineage.nuclei.astype(object).iterrows()
    )
    links = [struct.pack(">4i", parent, child, 0, 0) for child, parent in enumerate(lineage.parents) if parent >= 0]
    graph = struct.pack(">i", len(lineage.nuclei)) + spots + struct.pack(">i", len(links)) + b"".join(links)
    model = b"\xac\xed\x00\x05"
    for block in (graph[start : start + 1024] for start in range(0, len(graph), 1024)):
        model += struct.pack(*(">BI", 0x7A) if len(block) > 255 else (">BB", 0x77), len(block)) + block
    texts = b"".join(struct.pack(">H", len(name)) + name.encode() for name in names or [])
    rest = b"12345678\x02\x00\x00xp"
    model += b"ur\x00\x13[Ljava.lang.String;" + rest + b"\x00\x00\x00\x01t\x00\x05label"
    model += b"ur\x00\x02[I" + rest + np.array([len(names or []), *range(len(names or []))], ">i4").tobytes()
    model += b"ur\x00\x02[B" + rest + struct.pack(">i", len(texts)) + texts
    z, y, x = VOXEL
    affine = f"{x * per_um} 0 0 0 0 {y * per_um} 0 0 0 0 {z * per_um} 0"
    (folder / "images.xml").write_text(
        f"<SpimData><SequenceDescription><ViewSetups><ViewSetup><id>0</id><voxelSize><unit>um</unit><size>{x} {y} {z}"
        "</size></voxelSize></ViewSetup></ViewSetups></SequenceDescription><ViewRegistrations><ViewRegistration "
        f'timepoint="0" setup="0"><ViewTransform><affine>{affine}</affine></ViewTransform></ViewRegistration>'
        "</ViewRegistrations></SpimData>"
    )
    with zipfile.ZipFile(folder / "a.mastodon", "w") as project:
        project.writestr("model.raw", model)
        project.writestr(
            "project.xml",
            "<MamutProject><SpimDataFile>..\\images.xml</SpimDataFile><SpaceUnits>um</SpaceUnits></MamutProject>",
        )
    return folder / "a.mastodon"


def by_place(lineage):
    """The nuclei and the links, whatever their labels."""
    places = lineage.nuclei[["t", *POSITION]].round(4).itertuples(index=False, name=None)
    place = dict(zip(lineage.index, places, strict=True))
    return set(place.values()), {(place[parent], place[child]) for parent, child in link_set(lineage)}
