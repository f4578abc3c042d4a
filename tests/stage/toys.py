"""Movies whose stages are easy to tell, and a model that needs no training."""

import numpy as np

from morula.networks.folder import save_model
from morula.stage import NEMATODE, Stages
from morula.stage.classifier import StageCard
from morula.stage.decoding import transition_chances

STAGES = NEMATODE


def toy_movie(labels, side=32):
    """A ring, with stripes inside whose width tells the stage."""
    y, x = np.mgrid[:side, :side] - (side - 1) / 2
    radius, random = np.hypot(y, x) / side * 2, np.random.default_rng(0)
    looks = [np.sin(x / (0.6 + 0.5 * k)) * (np.sin(y / 2) if k % 2 else 1) for k in range(len(STAGES.names))]
    frames = [1000 + 200 * (radius < 0.8) * looks[max(label, 0)] - 300 * (abs(radius - 0.8) < 0.06) for label in labels]
    return np.array(frames) + random.normal(0, 10, (len(labels), side, side))


def motion_model(folder):
    """Says `dead` where the moving deviation is low."""
    import keras

    stages, features = Stages.in_order(["alive", "dead"]), keras.Input((64, 64, 2))
    model = keras.Model(features, keras.layers.Dense(2)(keras.layers.GlobalAveragePooling2D()(features)))
    model.set_weights([np.array([[0, 0], [20, 0]]), np.array([0, -2])])
    save_model(folder, model, StageCard(stages=stages, input_px=64, chances=transition_chances([], stages).tolist()))
    return folder
