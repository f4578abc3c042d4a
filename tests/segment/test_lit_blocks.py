import numpy as np
import pytest

from morula.evaluate.labels import score_labels
from morula.images import ArrayVolume
from morula.images.formats.klb import KlbFrame
from morula.segment import find_model, segment_volume
from tests.images.klb_files import write_klb
from tests.segment.balls import balls, photograph

VOXEL_SIZE = (2.0, 0.208, 0.208)
SHAPE = (41, 500, 700)
EMBRYO = [(8, 40, 40), (14, 60, 45), (20, 40, 55)]
ON_A_CORNER_OF_EIGHT_BLOCKS = (32, 384, 576)


@pytest.mark.parametrize(("bright", "faint", "decoded_share"), [(200, 30, (0, 0.5)), (7, 4, (1, 1))])
def test_blocks_are_skipped_only_where_no_nucleus_is_lost(bright, faint, decoded_share, tmp_path):
    light = bright * balls(SHAPE, EMBRYO, voxel_size=VOXEL_SIZE)
    image = photograph(light + faint * balls(SHAPE, [ON_A_CORNER_OF_EIGHT_BLOCKS], voxel_size=VOXEL_SIZE))
    write_klb(tmp_path / "frame.klb", image)
    with KlbFrame(tmp_path / "frame.klb").open() as volume:
        decoded, decode = set(), volume.decode
        volume.decode = lambda block: decoded.add(block) or decode(block)
        found = segment_volume(volume, VOXEL_SIZE, find_model())
        assert decoded_share[0] <= len(decoded) / np.prod(volume.grid) <= decoded_share[1]
    score = score_labels(found, segment_volume(ArrayVolume(image), VOXEL_SIZE, find_model()), 0.9)
    assert score.right == score.true == score.predicted >= 4
