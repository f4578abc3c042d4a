"""Writers of the microscopes' formats. Each takes a folder and a movie (t, c, z, y, x), and returns its path."""

import json
import struct
from functools import partial

import h5py
import imagecodecs
import nrrd
import numpy as np
import tifffile
import zarr

VOXEL, MINUTES = (2.0, 0.5, 0.25), 15


def places(movie):
    return list(np.ndindex(movie.shape[:3]))


def _zstd_of_split_bytes(plane):
    return b"\3\1\1" + imagecodecs.zstd_encode(plane.view(np.uint8).reshape(-1, 2).T.tobytes())


CZI_CODECS = {
    "none": (0, np.ndarray.tobytes),
    "jpeg xr": (4, partial(imagecodecs.jpegxr_encode, level=1.0)),
    "zstd": (5, imagecodecs.zstd_encode),
    "zstd with a header": (6, lambda plane: b"\1" + imagecodecs.zstd_encode(plane)),
    "zstd of split bytes": (6, _zstd_of_split_bytes),
}


def czi(folder, *scenes, codec="none"):
    compression, encode = CZI_CODECS[codec]

    def segment(name, content):
        return struct.pack("<16sqq", name, len(content), len(content)) + content

    body, entries, start = bytearray(), [], 32 + 512
    for scene, movie in enumerate(scenes):
        for t, c, z in places(movie):
            spans = {"X": (0, movie.shape[4]), "Y": (0, movie.shape[3])}
            spans |= {"Z": (z, 1), "C": (c, 1), "T": (t, 1), "S": (scene, 1)}
            entry = struct.pack("<2siqii6xi", b"DV", 1, start + len(body), 0, compression, len(spans))
            entry += b"".join(struct.pack("<4siifi", name.encode(), at, n, 0, n) for name, (at, n) in spans.items())
            entries.append(entry)
            stored = bytes(encode(movie[t, c, z]))
            head = struct.pack("<iiq", 0, 0, len(stored)) + entry
            body += segment(b"ZISRAWSUBBLOCK", head.ljust(256, b"\0") + stored)
    steps = "".join(
        f'<Distance Id="{name}"><Value>{um}e-6</Value></Distance>' for name, um in zip("ZYX", VOXEL, strict=True)
    )
    times = f"<T><Positions><Interval><Increment>{60 * MINUTES}</Increment></Interval></Positions></T>"
    xml = (
        f"<ImageDocument><Metadata><Information><Image><Dimensions>{times}</Dimensions></Image></Information>"
        f"<Scaling><Items>{steps}</Items></Scaling></Metadata></ImageDocument>"
    ).encode()
    described = segment(b"ZISRAWMETADATA", struct.pack("<i252x", len(xml)) + xml)
    directory = segment(b"ZISRAWDIRECTORY", struct.pack("<i124x", len(entries)) + b"".join(entries))
    header = struct.pack("<i48xqq12x", 1, start + len(body) + len(described), start + len(body)).ljust(512, b"\0")
    (path := folder / "a.czi").write_bytes(segment(b"ZISRAWFILE", header) + body + described + directory)
    return path


def lif(folder, *series):
    def text(words):
        return struct.pack("<BI", 0x2A, len(words)) + words.encode("utf-16-le")

    elements, blocks = "", b""
    for at, movie in enumerate(series, 1):
        steps = {4: (0, 60 * MINUTES, "s")} | {3 - n: (2 + n, um * 1e-6, "m") for n, um in enumerate(VOXEL)}
        axes = "".join(
            f'<DimensionDescription DimID="{number}" NumberOfElements="{movie.shape[axis]}" Origin="0" Unit="{unit}" '
            f'Length="{step * (movie.shape[axis] - 1)}" BitInc="0" BytesInc="{movie.strides[axis]}"/>'
            for number, (axis, step, unit) in sorted(steps.items())
        )
        channels = "".join(
            '<ChannelDescription DataType="0" ChannelTag="0" Resolution="16" NameOfMeasuredQuantity="" Min="0" '
            f'Max="65535" Unit="" LUTName="Gray" IsLUTInverted="0" BitInc="0" BytesInc="{c * movie.strides[1]}"/>'
            for c in range(movie.shape[1])
        )
        elements += (
            f'<Element Name="Series00{at}"><Data><Image><ImageDescription><Channels>{channels}</Channels>'
            f"<Dimensions>{axes}</Dimensions></ImageDescription></Image></Data>"
            f'<Memory Size="{movie.nbytes}" MemoryBlockID="MemBlock_{at}"/></Element>'
        )
        head = struct.pack("<BQ", 0x2A, movie.nbytes) + text(f"MemBlock_{at}")
        blocks += struct.pack("<II", 0x70, len(head)) + head + movie.tobytes()
    head = text(
        f'<LMSDataContainerHeader Version="2"><Element Name="a"><Children>{elements}</Children></Element>'
        "</LMSDataContainerHeader>"
    )
    (path := folder / "a.lif").write_bytes(struct.pack("<II", 0x70, len(head)) + head + blocks)
    return path


def imaris(folder, movie):
    def describe(group, values):
        group.attrs.update({name: np.frombuffer(str(value).encode(), "S1") for name, value in values.items()})

    sizes = dict(zip("ZYX", movie.shape[2:], strict=True))
    with h5py.File(path := folder / "a.ims", "w") as file:
        for t, c in np.ndindex(movie.shape[:2]):
            group = file.create_group(f"DataSet/ResolutionLevel 0/TimePoint {t}/Channel {c}")
            group.create_dataset("Data", data=np.pad(movie[t, c], (0, 3)), chunks=(4, 16, 32), compression="gzip")
            describe(group, {f"ImageSize{axis}": size for axis, size in sizes.items()})
        ends = {f"ExtMax{2 - at}": um * size for at, (um, size) in enumerate(zip(VOXEL, movie.shape[2:], strict=True))}
        describe(file.create_group("DataSetInfo/Image"), sizes | ends | {"Unit": "um"})
        clock = np.datetime64("2020-01-01T23:50:00.000") + np.arange(len(movie)) * np.timedelta64(MINUTES, "m")
        times = {f"TimePoint{t}": str(time).replace("T", " ") for t, time in enumerate(clock, 1)}
        describe(file.create_group("DataSetInfo/TimeInfo"), times)
    return path


def bigdataviewer(folder, *tiles):
    setups = [(tile, c) for tile, movie in enumerate(tiles) for c in range(movie.shape[1])]
    with h5py.File(folder / "a.h5", "w") as file:
        for number, (tile, c) in enumerate(setups):
            for t, frame in enumerate(tiles[tile]):
                file.create_dataset(f"t{t:05}/s{number:02}/0/cells", data=frame[c].view("i2"), chunks=(2, 16, 16))
    size = f"<voxelSize><unit>micron</unit><size>{' '.join(map(str, VOXEL[::-1]))}</size></voxelSize>"
    listed = "".join(
        f"<ViewSetup><id>{at}</id>{size}<attributes><tile>{tile}</tile><channel>{c}</channel></attributes></ViewSetup>"
        for at, (tile, c) in enumerate(setups)
    )
    (folder / "a.xml").write_text(
        '<SpimData><SequenceDescription><ImageLoader format="bdv.hdf5"><hdf5>a.h5</hdf5></ImageLoader>'
        f"<ViewSetups>{listed}</ViewSetups><Timepoints><first>0</first><last>{len(tiles[0]) - 1}</last></Timepoints>"
        "</SequenceDescription></SpimData>"
    )
    return folder


def ndtiff(folder, *positions):
    name, stored, index = b"a_NDTiffStack.tif", bytearray(b"II*\0\0\0\0\0"), bytearray()
    for position, movie in enumerate(positions):
        for t, c, z in places(movie):
            axes = json.dumps({"time": t, "channel": f"c{c}", "z": z - 2, "position": position}).encode()
            noted = json.dumps({"ElapsedTime-ms": t * MINUTES * 60_000, "ZPositionUm": 2 * z, "PixelSizeUm": 0.5})
            plane, start = movie[t, c, z], len(stored)
            stored += plane.tobytes() + noted.encode()
            index += b"".join(struct.pack("<I", len(text)) + text for text in (axes, name))
            index += struct.pack("<8I", start, *plane.shape[::-1], 1, 0, start + plane.nbytes, len(noted), 0)
    (folder / name.decode()).write_bytes(stored)
    (folder / "NDTiff.index").write_bytes(index)
    return folder


def ome_set(folder, *positions, per_file=7, planned=None):
    """The files end anywhere in a stack, as at 4 GB."""
    planes = [(p, *place) for p, movie in enumerate(positions) for place in places(movie)]
    images = ""
    for position, movie in enumerate(positions):
        sizes = dict(zip("TCZYX", (planned or len(movie), *movie.shape[1:]), strict=True))
        stated = [f'Size{axis}="{size}"' for axis, size in sizes.items()]
        stated += [f'PhysicalSize{axis}="{um}"' for axis, um in zip("ZYX", VOXEL, strict=True)]
        inner = "".join(
            f'<TiffData FirstT="{t}" FirstC="{c}" FirstZ="{z}" IFD="{at % per_file}">'
            f'<UUID FileName="a_{at // per_file}.ome.tif">urn:uuid:{at // per_file}</UUID></TiffData>'
            f'<Plane TheT="{t}" TheC="{c}" TheZ="{z}" DeltaT="{t * MINUTES}" DeltaTUnit="min"/>'
            for at, (p, t, c, z) in enumerate(planes)
            if p == position
        )
        images += f'<Image><Pixels DimensionOrder="XYZCT" Type="uint16" {" ".join(stated)}>{inner}</Pixels></Image>'
    for number, first in enumerate(range(0, len(planes), per_file)):
        xml = f'<?xml version="1.0"?><OME xmlns="urn:ome" UUID="urn:uuid:{number}">{images}</OME>'
        pages = np.stack([positions[p][t, c, z] for p, t, c, z in planes[first : first + per_file]])
        tifffile.imwrite(
            folder / f"a_{number}.ome.tif", pages, photometric="minisblack", description=xml, metadata=None
        )
    return folder


def ilastik(folder, movie):
    with h5py.File(path := folder / "a.h5", "w") as file:
        data = file.create_dataset("exported_data", data=movie.transpose(0, 4, 3, 2, 1), compression="gzip")
        data.attrs["axistags"] = json.dumps({"axes": [{"key": key} for key in "txyzc"]})
    return path


def older_luxendo(folder, *positions):
    for position, movie in enumerate(positions, 1):
        for t, c in np.ndindex(movie.shape[:2]):
            (inner := folder / f"stack_{position}_channel_{c + 1}").mkdir(exist_ok=True)
            with h5py.File(inner / f"Cam_Long_{t:05}.h5", "w") as file:
                file.create_dataset("Data", data=movie[t, c]).attrs["element_size_um"] = VOXEL
    return folder


def npy(folder, movie):
    np.save(path := folder / "a.npy", movie)
    return path


def nrrd_file(folder, movie, encoding):
    header = {"labels": list("xyzct"), "spacings": [*VOXEL[::-1], 1, MINUTES], "units": [*["um"] * 3, "", "min"]}
    nrrd.write(str(path := folder / "a.nrrd"), movie, header | {"encoding": encoding}, index_order="C")
    return path


def metamorph(folder, *positions):
    """Files in its MetaSeries dialect, each with a thumbnail, beside the `.nd` file that a user names."""
    for position, movie in enumerate(positions, 1):
        for t, c in np.ndindex(movie.shape[:2]):
            tifffile.imwrite(folder / f"a_w{c + 1}GFP_thumb_s{position}_t{t + 1}.TIF", movie[t, c, 0])
            with tifffile.TiffWriter(folder / f"a_w{c + 1}GFP_s{position}_t{t + 1}.TIF") as file:
                for z, plane in enumerate(movie[t, c]):
                    hours, minutes = divmod(t * MINUTES, 60)
                    values = [
                        ("spatial-calibration-state", "bool", "on"),
                        ("spatial-calibration-units", "string", "um"),
                        ("spatial-calibration-y", "float", VOXEL[1]),
                        ("spatial-calibration-x", "float", VOXEL[2]),
                        ("z-position", "float", 100 - z * VOXEL[0]),
                        ("acquisition-time-local", "time", f"20200101 {hours:02}:{minutes:02}:00.000"),
                    ]
                    listed = "".join('<prop id="{}" type="{}" value="{}"/>'.format(*each) for each in values)
                    text = f"<MetaData><PlaneInfo>{listed}</PlaneInfo></MetaData>"
                    file.write(plane, software="MetaSeries", description=text, metadata=None)
    (path := folder / "a.nd").write_text('"NDInfoFile", Version 1.0\n"EndFile"\n')
    return path


def plane_files(folder, movie, name="Series001_t{t:02}_z{z:02}_ch0{c}.tif"):
    for t, c, z in places(movie):
        (path := folder / name.format(t=t, c=c + 1, z=z)).parent.mkdir(exist_ok=True)
        tifffile.imwrite(path, movie[t, c, z])
    return folder


def stated_axes(folder, movie, order, kind):
    stored = movie.transpose(["TCZYX".index(axis) for axis in order])
    if kind == "zarr":
        zarr.create_array(folder / "a.zarr", data=stored, dimension_names=list(order.lower()))
    else:
        tifffile.imwrite(folder / "a.tif", stored, photometric="minisblack", compression=kind, metadata={"axes": order})
    return folder


FORMATS = {
    "czi": (czi, VOXEL, MINUTES),
    "lif": (lif, VOXEL, MINUTES),
    "imaris": (imaris, VOXEL, MINUTES),
    "bigdataviewer": (bigdataviewer, VOXEL, None),
    "ndtiff": (ndtiff, (2, 0.5, 0.5), MINUTES),
    "ome set": (partial(ome_set, per_file=47), VOXEL, MINUTES),
    "ilastik": (ilastik, None, None),
    "older luxendo": (older_luxendo, VOXEL, None),
    "metamorph": (metamorph, VOXEL, MINUTES),
    "npy": (npy, None, None),
    "nrrd": (partial(nrrd_file, encoding="raw"), VOXEL, MINUTES),
    "nrrd with gzip": (partial(nrrd_file, encoding="gzip"), VOXEL, MINUTES),
    "plane files": (plane_files, None, None),
}
"""Each one's writer, and the voxel size and the interval that its files state."""
WITH_POSITIONS = ["czi", "lif", "bigdataviewer", "ndtiff", "ome set", "older luxendo", "metamorph"]
