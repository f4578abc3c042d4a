"""Stock StarDist as BlastoSPIM runs it: `python stock_stardist.py MODEL OUTPUT TILES BOX FRAME...`.

TILES is their number along y and x. BOX is `all`, or `z0,z1,y0,y1,x0,x1` to segment only that part of each frame,
scaled as the whole frame is. It prints the seconds that the frames took, start-up left out.
"""

import sys
import time
from pathlib import Path

import numpy as np
import tifffile


def main(model_folder: str, output: str, tiles: str, box: str, *frames: str) -> None:
    from stardist.models import StarDist3D

    model = StarDist3D(None, Path(model_folder).name, str(Path(model_folder).parent))
    edges = [None] * 6 if box == "all" else [int(edge) for edge in box.split(",")]
    region = tuple(map(slice, edges[::2], edges[1::2]))
    Path(output).mkdir(exist_ok=True)
    start = time.perf_counter()
    for frame in frames:
        image = np.minimum(tifffile.imread(frame) >> 4, 255).astype(np.uint8)
        low, high = np.percentile(image, (1, 99.8)).astype(np.float32)
        image = (image[region] - low) / (high - low)
        labels, _ = model.predict_instances(image, n_tiles=(1, int(tiles), int(tiles)), show_tile_progress=False)
        tifffile.imwrite(Path(output, Path(frame).name), labels.astype(np.uint16), compression="zlib")
    print(f"\n{time.perf_counter() - start} s in all")


if __name__ == "__main__":
    main(*sys.argv[1:])
