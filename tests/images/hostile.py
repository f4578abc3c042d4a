"""Small files that claim or expand to far more than the memory that the tests allow. Each maker returns its path."""

import bz2
import gzip
import json
import pickle
import struct
import zipfile
import zlib
from functools import cache

import h5py
import nibabel
import numpy as np
import tifffile
import zarr
from imagecodecs import zstd_encode
from PIL import Image

from morula.images.formats.klb import HEADER
from morula.lineage.formats.geff import write_geff
from tests.lineages import DIVIDING, lineage_of

PIECE = bytes(2**24)
PIECES = 256
"""Together 4 GB."""
STACK = np.ones((5, 8, 8), np.uint16)


@cache
def deflated():
    """After a full flush a piece of deflate stands alone, so it can be repeated."""
    encoder = zlib.compressobj(9)
    first, other = (encoder.compress(PIECE) + encoder.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + other * PIECES + encoder.flush()


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def klb(folder, sizes, steps, block=b"x", codec=2):
    header = HEADER.pack(2, *sizes, *[1.0] * 5, 1, codec, b"", *steps)
    return written(folder / "a.klb", header + struct.pack("<Q", len(block)) + block)


def tiff(folder, strip=None, description=None, **tags):
    path = folder / "a.tif"
    tifffile.imwrite(
        path, STACK, compression="zlib", description=description, metadata=None, tile=tags.pop("tile", None)
    )
    if strip:
        tags |= {"StripOffsets": path.stat().st_size, "StripByteCounts": len(strip)}
        written(path, path.read_bytes() + strip)
    with tifffile.TiffFile(path, mode="r+", is_ome=False, is_imagej=False) as file:
        for page in file.pages:
            for name, value in tags.items():
                page.tags[name].overwrite(value, dtype="I")
    return path


def circular_tiff(folder):
    path = tiff(folder)
    with tifffile.TiffFile(path) as file:
        first, link = file.pages[0].offset, file.pages.next_page_offset
    stored = path.read_bytes()
    return written(path, stored[:link] + struct.pack("<I", first) + stored[link + 4 :])


def entities(root, text):
    levels = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(11))
    return f'<?xml version="1.0"?><!DOCTYPE {root} [<!ENTITY e0 "0123456789">{levels}]><{root}>{text}</{root}>'


def ome(times):
    pixels = f'DimensionOrder="XYZCT" Type="uint16" SizeX="8" SizeY="8" SizeZ="5" SizeC="1" SizeT="{times}"'
    return f'<?xml version="1.0"?><OME><Image><Pixels {pixels}><TiffData/></Pixels></Image></OME>'


def png(folder, side):
    Image.new("L", (8, 8)).save(path := folder / "a.png")
    stored = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + stored[24:29]
    return written(path, stored[:12] + header + struct.pack(">I", zlib.crc32(header)) + stored[33:])


def nifti(folder, shape, offset=544):
    header = nibabel.Nifti2Header()
    header.set_data_shape(shape)
    header["vox_offset"] = offset
    return written(folder / "a.nii.gz", gzip.compress(header.binaryblock + b"\1\0\0\0") + gzip.compress(PIECE) * PIECES)


def zarr_array(folder, chunk=None, **changes):
    zarr.create_array(path := folder / "a.zarr", data=STACK, chunks=STACK.shape, zarr_format=2)
    _changed(path / ".zarray", changes)
    if chunk:
        written(path / "0.0.0", chunk)
    return path


def _changed(path, changes):
    written(path, json.dumps(json.loads(path.read_text()) | changes))


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def luxendo(folder, chunk=None, metadata=None, **options):
    with h5py.File(path := folder / "a.lux.h5", "w") as file:
        data = file.create_dataset("Data", **({"shape": STACK.shape, "dtype": "u2"} | options))
        if chunk:
            data.id.write_direct_chunk((0, 0, 0), chunk)
        if metadata:
            file.create_dataset("metadata", metadata, "S100", chunks=(10,))
    return path


def geff(folder, chunk=None, **changes):
    write_geff(path := folder / "a.geff", lineage_of(DIVIDING))
    _changed(path / "nodes/ids/.zarray", changes)
    if chunk:
        written(path / "nodes/ids/0", chunk)
    return path


def mat_start(version):
    return b"MATLAB MAT-file".ljust(124) + struct.pack("<H", version) + b"IM"


def deflated_mat(folder):
    return written(folder / "a.mat", mat_start(0x100) + struct.pack("<II", 15, len(stored := deflated())) + stored)


def cell_mat(folder):
    cell = struct.pack("<10I", 6, 8, 1, 0, 5, 8, 2**16, 2**15, 0x10001, ord("a"))
    return written(folder / "a.mat", mat_start(0x100) + struct.pack("<II", 14, len(cell)) + cell)


def hdf5_mat(folder):
    with h5py.File(path := folder / "a.mat", "w", userblock_size=512) as file:
        file.create_dataset("a", (2**16, 2**16), "f8", chunks=(9, 9)).attrs["MATLAB_class"] = np.bytes_("double")
    return written(path, mat_start(0x200) + path.read_bytes()[128:])


def roi_zip(folder, stored, method, stated):
    with zipfile.ZipFile(path := folder / "a.zip", "w") as archive:
        archive.writestr("1_1.roi", stored)
        archive.infolist()[0].compress_type, archive.infolist()[0].file_size = method, stated
    return path


@cache
def endless_bzip2():
    """Forty million equal bytes are one block of 40 bytes, which is repeated at the level of bits."""
    bits = "".join(f"{byte:08b}" for byte in bz2.compress(bytes(40_000_000)))
    end = bits.rindex(f"{0x177245385090:048b}")
    bits = bits[:32] + bits[32:end] * 104 + bits[end : end + 80]
    return int(bits + "0" * (-len(bits) % 8), 2).to_bytes(-(-len(bits) // 8), "big")


def links(folder, rows):
    return written(folder / "a.csv", "t,label,parent_t,parent_label\n" + rows)


HUGE = 2**32 - 1
IMAGES = {
    "KLB of terabytes": (lambda at: klb(at, (60_000,) * 3 + (1, 1), (96, 96, 8, 1, 1)), "limit"),
    "KLB in one block": (lambda at: klb(at, (2000, 2000, 1000, 1, 1), (2000, 2000, 1000, 1, 1)), "limit"),
    "KLB of endless frames": (lambda at: klb(at, (9, 9, 9, HUGE, HUGE), (9, 9, 9, 1, 1)), "claims"),
    "KLB block that expands": (lambda at: klb(at, (9, 9, 9, 1, 1), (9, 9, 9, 1, 1), deflated()), "damaged"),
    "KLB bzip2 that expands": (lambda at: klb(at, (9, 9, 9, 1, 1), (9, 9, 9, 1, 1), endless_bzip2(), 1), "damaged"),
    "TIFF of terabytes": (lambda at: tiff(at, ImageWidth=2**20, ImageLength=2**20), "limit"),
    "TIFF with huge tiles": (lambda at: tiff(at, tile=(16, 16), TileWidth=2**20, TileLength=2**20), "limit"),
    "TIFF strip that expands": (lambda at: tiff(at, deflated()), "damaged"),
    "TIFF whose pages circle": (circular_tiff, "damaged"),
    "TIFF of endless ImageJ frames": (
        lambda at: tiff(at, description=f"ImageJ=1\nimages={HUGE}\nframes={HUGE}"),
        "a.tif",
    ),
    "TIFF of endless OME frames": (lambda at: tiff(at, description=ome(10**9)), "limit"),
    "TIFF whose XML expands": (lambda at: tiff(at, description=entities("OME", "&e11;")), "damaged"),
    "Zarr of terabytes": (lambda at: zarr_array(at, shape=[60_000] * 3), "limit"),
    "Zarr of endless frames": (lambda at: zarr_array(at, shape=[10**12, 5, 8, 8], chunks=[1, 5, 8, 8]), "limit"),
    "Zarr of endless channels": (lambda at: zarr_array(at, shape=[2, 10**12, 5, 8, 8], chunks=[1] * 5), "limit"),
    "Zarr with huge chunks": (lambda at: zarr_array(at, chunks=[10**5] * 3), "limit"),
    "Zarr zstd that expands": (lambda at: zarr_array(at, bytes(zstd_encode(PIECE)) * PIECES), "expands"),
    "Zarr zlib that expands": (lambda at: zarr_array(at, deflated(), compressor={"id": "zlib"}), "expands"),
    "Zarr gzip that expands": (
        lambda at: zarr_array(at, gzip.compress(PIECE) * PIECES, compressor={"id": "gzip"}),
        "expands",
    ),
    "Zarr bzip2": (lambda at: zarr_array(at, endless_bzip2(), compressor={"id": "bz2"}), "stored with bz2"),
    "Zarr with code": (
        lambda at: zarr_array(at, pickle.dumps(Touch(at / "ran")), compressor={"id": "pickle"}),
        "pickle",
    ),
    "HDF5 of terabytes": (lambda at: luxendo(at, shape=(60_000,) * 3, chunks=(9, 9, 9)), "limit"),
    "HDF5 chunk that expands": (lambda at: luxendo(at, deflated(), chunks=STACK.shape, compression="gzip"), "expands"),
    "HDF5 with endless metadata": (lambda at: luxendo(at, metadata=(10**9,)), "metadata"),
    "HDF5 that names another file": (
        lambda at: luxendo(at, external=[(written(at / "b", bytes(640)), 0, 640)]),
        "outside",
    ),
}
PLANES = {
    "PNG past our limit": (lambda at: png(at, 12_000), "limit"),
    "PNG past Pillow's limit": (lambda at: png(at, 2**30), "limit"),
    "NIfTI of huge slices": (lambda at: nifti(at, (60_000,) * 3), "limit"),
    "NIfTI of endless slices": (lambda at: nifti(at, (9, 9, 10**12)), "limit"),
    "NIfTI with an endless header": (lambda at: nifti(at, (9, 9, 9), 2**32), "damaged"),
}
LINEAGES = {
    "XML that expands": (lambda at: written(at / "a.xml", entities("TrackMate", "&e11;")), "damaged"),
    "JSON nested without end": (lambda at: written(at / "a.json", "[" * 10**6), "damaged"),
    "GEFF of terabytes": (lambda at: geff(at, shape=[10**12]), "limit"),
    "GEFF that expands": (lambda at: geff(at, deflated(), compressor={"id": "zlib"}), "expands"),
    "GEFF with code": (lambda at: geff(at, pickle.dumps(Touch(at / "ran")), compressor={"id": "pickle"}), "pickle"),
    "MAT that expands": (deflated_mat, "expands"),
    "MAT with a huge cell array": (cell_mat, "memory"),
    "MAT in HDF5": (hdf5_mat, "expands"),
    "a cycle": (lambda at: links(at, "0,1,1,1\n1,1,0,1\n"), "earlier frame"),
    "its own parent": (lambda at: links(at, "0,1,0,1\n"), "earlier frame"),
    "a huge frame number": (lambda at: links(at, f"{10**12},1,,\n"), "limit"),
    "a huge label": (lambda at: links(at, f"0,{10**12},,\n"), "limit"),
    "a table of empty cells": (
        lambda at: written(at / "a.csv", "t,label,parent_label" + ",a" * 9000 + "\n1" * 10**6),
        "limit",
    ),
}
ROIS = {
    "zip that says how large": (lambda at: roi_zip(at, deflated()[2:], zipfile.ZIP_DEFLATED, 2**31 - 1), "MB of ROIs"),
    "zip that lies": (lambda at: roi_zip(at, deflated()[2:], zipfile.ZIP_DEFLATED, 99), "damaged"),
    "zip with bzip2": (lambda at: roi_zip(at, endless_bzip2(), zipfile.ZIP_BZIP2, 99), "damaged"),
}
