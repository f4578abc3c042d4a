"""Zygotes of circles and ellipses, whose every parameter is known, and the maps that a perfect network would give."""

from dataclasses import dataclass

import numpy as np

from morula.zygote.classes import Regions, paint
from morula.zygote.network import MAPS, Maps

TWO = ((2.0, -9.0, 12.0), (-3.0, 12.0, 11.0))
THREE = ((0.0, -9.0, 11.0), (2.0, 11.0, 11.5), (17.0, 0.0, 10.0))


@dataclass(frozen=True)
class Drawn:
    """Micrometres from the middle of the frame. A pronucleus is y, x and its radius."""

    half_axes: tuple = (54.0, 58.0)
    inner_radius: float = 64.0
    zona: float = 17.0
    zona_shift: float = 0.0
    """Of its outer edge, along x."""
    pronuclei: tuple = TWO
    rim_x: float = 1000.0
    centre: tuple = (0.3, -0.2)
    pixel_um: float = 0.572
    side_um: float = 200.0

    @property
    def shape(self):
        return (round(self.side_um / self.pixel_um),) * 2

    def depths(self, step=1):
        """How far inside each structure each cell of `step` pixels lies."""
        along = ((np.arange(-(-self.shape[0] // step)) + 0.5) * step - self.shape[0] / 2) * self.pixel_um
        y, x = np.meshgrid(along - self.centre[0], along - self.centre[1], indexing="ij")
        discs = [radius - np.hypot(y - at_y, x - at_x) for at_y, at_x, radius in self.pronuclei]
        middles = [4 - np.hypot(y - at_y, x - at_x) for at_y, at_x, _ in self.pronuclei]
        nowhere = np.full(y.shape, -20.0)
        return discs, {
            "embryo": self.inner_radius + self.zona - np.hypot(y, x - self.zona_shift),
            "inside": self.inner_radius - np.hypot(y, x),
            "cytoplasm": (1 - np.hypot(y / self.half_axes[0], x / self.half_axes[1])) * np.mean(self.half_axes),
            "pronuclei": np.max([nowhere, *discs], axis=0),
            "centres": np.max([nowhere, *middles], axis=0),
            "clear": self.rim_x - x,
            "cleaved": nowhere,
            "blurred": nowhere,
        }

    def mask(self):
        discs, depths = self.depths()
        nested = (depths[name] > 0 for name in ("embryo", "inside", "cytoplasm"))
        return paint(Regions(*nested, tuple(disc > 0 for disc in discs), depths["clear"] < 0))

    def maps(self, **ceilings):
        """A ceiling caps a map's logits, as a faint structure does; True and False fill it."""
        step = 4
        depths = self.depths(step)[1]
        for name, top in ceilings.items():
            flat = np.full_like(depths[name], 9 if top else -9)
            depths[name] = flat if isinstance(top, bool) else np.minimum(depths[name], top)
        return Maps(logits=np.array([depths[name] for name in MAPS], np.float32), step=step, shape=self.shape)

    def image(self):
        """Cytoplasm of 120 +- 30 and zona of 150 +- 10, as a chequerboard."""
        depths, sign = self.depths()[1], np.indices(self.shape).sum(axis=0) % 2 * 2 - 1
        zona = (depths["embryo"] > 0) & (depths["inside"] <= 0)
        greys = [120 + 30 * sign, 255, 150 + 10 * sign]
        return np.select([depths["cytoplasm"] > 0, depths["clear"] < 0, zona], greys, 90).astype(np.uint8)

    def answers(self):
        angles = np.linspace(0, 2 * np.pi, 3600, endpoint=False)
        radii = 1 / np.hypot(np.sin(angles) / self.half_axes[0], np.cos(angles) / self.half_axes[1])
        outer = self.inner_radius + self.zona
        outers = self.zona_shift * np.cos(angles) + np.sqrt(outer**2 - (self.zona_shift * np.sin(angles)) ** 2)
        thickness = (outers - self.inner_radius)[outers * np.cos(angles) < self.rim_x]
        row = {
            "cm_size_um2": np.pi * np.prod(self.half_axes),
            "cm_r_mean_um": radii.mean(),
            "cm_r_std_um": radii.std(),
            "cm_i_mean": 120,
            "cm_i_std": 30,
            "zp_thickness_um": np.sort(thickness)[-thickness.size // 4 :].mean(),
            "zp_thickness_std_um": thickness.std(),
            "zp_g_mean": 150,
            "zp_g_std": 10,
            "pvs_mean_um": self.inner_radius - radii.mean(),
            "pn_count": len(self.pronuclei),
        }
        ordered = sorted(self.pronuclei, key=lambda each: np.hypot(*each[:2]))
        for number, (y, x, radius) in enumerate(ordered, start=1):
            row |= {f"pn{number}_sz_um2": np.pi * radius**2, f"pn{number}_dist_cen_um": np.hypot(y, x)}
        if ordered:
            row["pn_size_med_um2"] = np.median([np.pi * radius**2 for *_, radius in ordered])
        if len(ordered) > 1:
            row["pn_dist_um"] = np.hypot(*np.subtract(ordered[0][:2], ordered[1][:2]))
        return row


KNOWN = {
    "two": Drawn(zona_shift=4),
    "none": Drawn(pronuclei=(), zona_shift=3, half_axes=(60, 52)),
    "one": Drawn(pronuclei=((6.0, 5.0, 14.0),), zona_shift=-4, pixel_um=0.3),
    "three": Drawn(pronuclei=THREE, zona_shift=4),
    "overlapping": Drawn(pronuclei=((4.0, -4.0, 12.0), (3.0, 10.0, 11.0)), zona_shift=4),
    "under the rim": Drawn(zona_shift=4, rim_x=70),
}
