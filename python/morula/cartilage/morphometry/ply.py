"""A mesh as binary PLY, which MeshLab, ParaView, Blender and CloudCompare open."""

import numpy as np
from numpy.typing import NDArray

from morula.cartilage.morphometry.surface import Mesh

HEADER = """ply
format binary_little_endian 1.0
comment Morula: lengths in micrometres; quality is the wall thickness
element vertex {points}
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
property float quality
element face {triangles}
property list uchar int vertex_indices
end_header
"""


def ply_bytes(mesh: Mesh, colours: NDArray[np.uint8]) -> bytes:
    """A mesh as a PLY file.

    `colours` has red, green and blue for each point. The thickness is `quality`, the number that MeshLab reads.
    """
    points = np.empty(len(colours), [("place", "<f4", 3), ("colour", "u1", 3), ("quality", "<f4")])
    points["place"], points["colour"], points["quality"] = mesh.points_um[:, ::-1], colours, mesh.thickness_um
    faces = np.empty(len(mesh.triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, mesh.triangles
    return b"".join([HEADER.format(points=len(points), triangles=len(faces)).encode(), points.data, faces.data])
