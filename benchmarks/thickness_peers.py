"""A peer's whole job, from a mask's file to a thickness file: `python thickness_peers.py PEER MASK OUT`."""

import os
import sys
from pathlib import Path


def fiji_jars() -> list[Path]:
    """ImageJ and Local Thickness, or nothing where the Fiji of `FIJI_DIR` lacks one."""
    folder = Path(os.environ.get("FIJI_DIR", "no Fiji"))
    jars = [next(folder.glob(pattern), None) for pattern in ("jars/ij-[0-9]*.jar", "*/LocalThickness_*.jar")]
    return jars if all(jars) else []


def fiji(mask: str, output: str) -> None:
    """What "Local Thickness (masked, calibrated, silent)" runs, on all cores."""
    import jpype

    jpype.startJVM("-Djava.awt.headless=true", "-Xmx9g", classpath=list(map(str, fiji_jars())))
    imagej = jpype.JClass("ij.IJ")
    result = jpype.JClass("sc.fiji.localThickness.LocalThicknessWrapper")().processImage(imagej.openImage(mask))
    imagej.saveAsTiff(result, output)


def porespy(mask: str, output: str, exact: bool) -> None:
    """Its default rounds each radius down to whole voxels; `legacy` with every radius does not."""
    import numpy as np
    import tifffile
    from porespy.filters import local_thickness

    options = {"method": "legacy", "sizes": None} if exact else {}
    # As indices it needs an eighth of the memory, and is no slower.
    radii, indices = local_thickness(tifffile.imread(mask) > 0, return_indices=True, **options)
    tifffile.imwrite(output, (2 * radii).astype(np.float32)[indices])


if __name__ == "__main__":
    peer, *paths = sys.argv[1:]
    if peer == "fiji":
        fiji(*paths)
    else:
        porespy(*paths, exact=peer == "porespy-exact")
