import numpy as np

from morula.train.batches import Example, _weights
from morula.train.unlabelled import unknown_places, without_scraps
from tests.segment.balls import balls

SHAPE = (24, 64, 64)
NUCLEI, POLAR_BODY, SCRAP = [(12, 16, 16), (12, 16, 46)], (12, 48, 46), (3, 50, 10)


def test_a_polar_body_without_a_label_and_a_scrap_are_not_learnt_as_background():
    labels = sum((balls(SHAPE, [centre]) > 0.3) * label for label, centre in enumerate(NUCLEI, start=1))
    labels[SCRAP] = 3
    haze = np.linspace(0, 0.4, SHAPE[2], dtype=np.float32)
    image = balls(SHAPE, NUCLEI) + 3 * balls(SHAPE, [POLAR_BODY], radius_um=3) + haze
    labels, scraps = without_scraps(labels)
    weights = _weights(Example(image, labels, unknown_places(image, labels, scraps)), (1, 2, 2))
    assert labels.max() == 2
    assert weights[SCRAP] == 0
    assert not weights[balls(SHAPE, [POLAR_BODY], radius_um=3) > 0.3].any()
    assert weights[:, :34, :58].all()
