"""The figures of wall thickness, and the surface that a reader can turn."""

import base64
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from morula.cartilage.morphometry.thickness_map import ThicknessMap
from morula.report.charts import Chart
from morula.report.page import Widget
from morula.report.style import BLUE, COLUMN_IN, INK, ORANGE, letter, panels

COLOURS = colormaps["viridis"]
TOP_PERCENTILE = 99
"""The colour scale ends at a round number above it, so that one thick knot does not leave all else dark."""
PAGE_TRIANGLES = 300_000
"""So many triangles turn smoothly in a browser."""
AMBIENT = 0.45
"""The brightness of a surface seen edge-on."""
SHADING_BLUR_PX = 1.5
"""The blur of the depth before it is shaded, which hides the voxels' steps."""
THICKNESS = "Wall thickness (µm)"


def colour_top(*masks: ThicknessMap) -> float:
    """The micrometres at the top of the colour scale."""
    return float(MaxNLocator().tick_values(0, max(each.distribution.percentile(TOP_PERCENTILE) for each in masks))[-1])


def colours_of(thickness_um: NDArray[Any], top_um: float) -> NDArray[np.uint8]:
    """The red, green and blue that stand for each thickness."""
    return np.asarray(COLOURS(thickness_um / top_um, bytes=True))[..., :3]


def turning_surface(masks: Mapping[str, ThicknessMap], top_um: float) -> Widget:
    """The surface that a reader can turn. Several masks are shown in turn, in one place."""
    meshes = {name: each.surface.mesh(PAGE_TRIANGLES) for name, each in masks.items()}
    points = np.concatenate([mesh.points_um for mesh in meshes.values()])[:, ::-1]
    low, high = points.min(axis=0), points.max(axis=0)
    packed = [
        {
            "name": name,
            "points": _packed(mesh.points_um[:, ::-1] - (low + high) / 2, "<f4"),
            "triangles": _packed(mesh.triangles, "<i4"),
            "thickness": _packed(mesh.thickness_um, "<f4"),
        }
        for name, mesh in meshes.items()
    ]
    ramp = colours_of(np.linspace(0, 1, COLOURS.N), 1).tolist()
    data = {"meshes": packed, "size_um": (high - low).tolist(), "top_um": top_um, "colours": ramp}
    return Widget("morula.cartilage", "surface", ("raster.js", "surface.js"), data)


def views(masks: Mapping[str, ThicknessMap], top_um: float) -> Chart:
    """A row for each mask: seen along z, y and x, all at one scale."""
    all_axes, titles, rows = panels(3 * len(masks), columns=3), [], []
    side = max(
        float(((np.ptp(each.surface.voxels, axis=0) + 1) * each.surface.voxel_size).max()) for each in masks.values()
    )
    for at, axes in enumerate(all_axes):
        (name, measured), axis = list(masks.items())[at // 3], at % 3
        height, width = _draw_view(axes, measured, axis, top_um)
        axes.set(xlim=(-side / 2, side / 2), ylim=(side / 2, -side / 2))
        titles.append(f"{name}, along {'zyx'[axis]}" if len(masks) > 1 else f"Along {'zyx'[axis]}")
        rows.append({"mask": name, "along": "zyx"[axis], "width_um": width, "height_um": height, "top_um": top_um})
    letter(all_axes, titles)
    power = 10 ** math.floor(math.log10(side / 3))
    length = power * max(factor for factor in (1, 2, 5) if factor * power <= side / 3)
    label, first = f"{length:g} µm" if length < 1000 else f"{length / 1000:g} mm", all_axes[-3]
    left, below = -side / 2, 0.55 * side
    first.plot([left, left + length], [below, below], color=INK, linewidth=2, solid_capstyle="butt", clip_on=False)
    first.text(left + length + side / 40, below, label, va="center")
    scale = ScalarMappable(Normalize(0, top_um), COLOURS)
    first.figure.colorbar(scale, ax=all_axes, label=THICKNESS, extend="max", shrink=0.85 / len(masks))
    caption = "Each point has the colour of the wall's thickness under it; slopes are shaded."
    return Chart("surface_views", "The surface from three sides", caption, first, pd.DataFrame(rows))


def histogram(table: pd.DataFrame, columns: Mapping[str, str]) -> Chart:
    """The chart of thicknesses. `columns` names the column of percentages for each mask."""
    (axes,) = panels(width=1.4 * COLUMN_IN)
    edges = [*table["from_um"], table["to_um"].iloc[-1]]
    for (name, column), colour in zip(columns.items(), (BLUE, ORANGE), strict=False):
        axes.stairs(
            table[column], edges, fill=colour == BLUE, color=colour, linewidth=1.2 * (colour != BLUE), label=name
        )
    axes.set(xlabel=THICKNESS, ylabel="Share of the volume (%)", xlim=(0, None))
    if len(columns) > 1:
        axes.legend()
    return Chart("histogram", "Distribution of wall thickness", f"Each bin is {edges[1]:g} µm wide.", axes, table)


def _draw_view(axes: Axes, measured: ThicknessMap, axis: int, top_um: float) -> tuple[float, float]:
    """Draw the surface as seen along an axis, and return its height and width in micrometres."""
    from scipy.ndimage import gaussian_filter

    depth, thickness = measured.surface.view(axis)
    down, right = np.delete(measured.surface.voxel_size, axis)
    seen = ~np.isnan(depth)
    # Blurred among the seen pixels alone, so that the background does not bend the rim.
    weight = gaussian_filter(seen.astype(np.float32), SHADING_BLUR_PX)
    smooth = gaussian_filter(np.nan_to_num(depth), SHADING_BLUR_PX) / np.maximum(weight, 1e-6)
    slopes = np.gradient(np.pad(smooth, 1, "edge"), down, right)
    light = AMBIENT + (1 - AMBIENT) / np.sqrt(1 + slopes[0] ** 2 + slopes[1] ** 2)[1:-1, 1:-1]
    image = np.where(seen[..., None], colours_of(thickness, top_um) * light[..., None], 255).astype(np.uint8)
    # Laid so that no view is a mirror image, and as the turning surface lays them.
    image = image[::-1] if axis == 1 else image
    height, width = depth.shape[0] * down, depth.shape[1] * right
    axes.imshow(image, extent=(-width / 2, width / 2, height / 2, -height / 2))
    axes.set_axis_off()
    return height, width


def _packed(values: NDArray[Any], dtype: str) -> str:
    return base64.b64encode(values.astype(dtype).tobytes()).decode()
