"""A cartilage model in stock Keras: `python stock_unet.py MODEL SLICES OUTPUT`.

Only the first output is computed, a slice at a time. It prints the seconds that the slices took, start-up left out.
"""

import sys
import time
from pathlib import Path

import numpy as np
import tifffile


def main(model_folder: Path, slices: Path, output: Path) -> None:
    import keras

    from morula.cartilage.card import CartilageCard
    from morula.cartilage.network import build_network
    from morula.networks.folder import load_weights, read_card

    card = read_card(model_folder, CartilageCard)
    trained = build_network(card.architecture)
    load_weights(model_folder, trained)
    model = keras.Model(trained.input, trained.outputs[0])
    files = sorted(slices.glob("*.tif"))
    model.predict_on_batch(np.zeros((1, *tifffile.imread(files[0]).shape, 1), np.float32))
    output.mkdir()
    start = time.perf_counter()
    for file in files:
        image = card.intensities[0].standardised(tifffile.imread(file))
        mask = model.predict_on_batch(image[None, ..., None])[0, ..., 0] > 0.5
        tifffile.imwrite(output / file.name, mask.view(np.uint8), compression="zlib", compressionargs={"level": 2})
    print(f"\n{time.perf_counter() - start}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
