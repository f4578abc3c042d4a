"""Small ND2 files with several positions, of which no public one is at hand."""

import struct

import numpy as np

NAME_BYTES = 4072


def _variant(name, value):
    """Nikon's typed tree of metadata."""
    kind = {bool: 1, int: 3, float: 6, str: 8, dict: 11, list: 11}[type(value)]
    start = bytes([kind, len(name) + 1]) + f"{name}\0".encode("utf-16-le")
    if kind == 8:
        return start + f"{value}\0".encode("utf-16-le")
    if kind != 11:
        return start + struct.pack({1: "<?", 3: "<I", 6: "<d"}[kind], value)
    items = value.items() if isinstance(value, dict) else [("", item) for item in value]
    body = b"".join(_variant(*item) for item in items)
    return start + struct.pack("<IQ", len(value), len(start) + 12 + len(body)) + body + bytes(8 * len(value))


def _chunk(name, content, name_bytes=NAME_BYTES - 8):
    return struct.pack("<IIQ", 0x0ABECEDA, name_bytes, len(content)) + name.ljust(name_bytes, b"\0") + content


def write_nd2(path, voxels, names, *, taken=None, lost=()):
    """`voxels` is (t, position, y, x) of 16 bits: 0.65 um and 5 minutes. The run stops after `taken` planes."""
    times, _, height, width = voxels.shape
    planes = voxels.reshape(-1, height, width)[:taken]
    sizes = {"uiWidth": width, "uiWidthBytes": 2 * width, "uiHeight": height, "uiSequenceCount": len(planes)}
    positions = {"eType": 2, "uLoopPars": {"Points": [{"dPosX": 0.0, "dPosName": name} for name in names]}}
    period = {"uiCount": times, "dStart": 0.0, "dPeriod": 300_000.0, "dDuration": 0.0}
    plane = {"uiCompCount": 1, "sDescription": "DIA", "uiColor": 0xFFFFFF, "uiSampleIndex": 0}
    plane["pFluorescentProbe"] = {"m_sName": ""}
    picture = {"dCalibration": 0.65, "bCalibrated": True, "dAspect": 1.0, "dTimeMSec": 0.0, "dTimeAbsolute": 0.0}
    picture["sPicturePlanes"] = {"uiCount": 1, "sPlaneNew": {"a0": plane}, "sSampleSetting": {"a0": {"x": 0}}}
    chunks = {
        b"ImageAttributesLV!": _variant(
            "SLxImageAttributes", sizes | {"uiComp": 1, "uiBpcInMemory": 16, "uiBpcSignificant": 16}
        ),
        b"ImageMetadataLV!": _variant("SLxExperiment", {"eType": 1, "uLoopPars": period, "ppNextLevelEx": [positions]}),
        b"ImageMetadataSeqLV|0!": _variant("SLxPictureMetadata", picture),
    }
    listing = b""
    with path.open("wb") as file:
        file.write(_chunk(b"ND2 FILE SIGNATURE CHUNK NAME01!", b"Ver3.0".ljust(64, b"\0"), 32))
        for name, content in chunks.items():
            listing += name + struct.pack("<QQ", file.tell(), len(content))
            file.write(_chunk(name, content))
        for number in sorted(set(range(len(planes))) - set(lost)):
            name, content = b"ImageDataSeq|%d!" % number, bytes(8) + np.asarray(planes[number], "<u2").tobytes()
            listing += name + struct.pack("<QQ", file.tell(), len(content))
            file.write(_chunk(name, content, NAME_BYTES))
        listing += b"ND2 CHUNK MAP SIGNATURE 0000001!" + struct.pack("<Q", file.tell())
        file.write(_chunk(b"ND2 FILEMAP SIGNATURE NAME 0001!", listing))
