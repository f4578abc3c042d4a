"""A cell's name tells its descent, and only an edit above it changes that."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from morula.lineage import NO_PARENT, PARENT, POSITION, Lineage
from morula.lineage.names import track_names, with_names
from tests.lineages import DIVIDING, lineage_of, lineages


def test_founders_have_their_labels_and_the_left_daughter_is_a():
    lineage = lineage_of(DIVIDING | {(2, 9): None, (3, 5): (2, 2), (4, 3): (2, 2)})
    assert track_names(lineage).tolist() == ["C1", "C4", "C1a", "C1b", "C9t2", "C1bb", "C1ba"]
    relabelled = lineage.nuclei.assign(x_um=-lineage.nuclei["x_um"])
    assert track_names(Lineage(relabelled)).tolist()[2:4] == ["C1b", "C1a"]
    assert track_names(Lineage(relabelled.drop(columns=POSITION))).tolist()[2:4] == ["C1a", "C1b"]


@given(lineages(frames=6), st.data())
def test_cutting_a_link_renames_only_what_is_below_its_parent(lineage, data):
    names = track_names(lineage)
    assert names.is_unique
    mothers = lineage.tracks["parent_track"]
    assert all(names[track][:-1] == names[mother] for track, mother in mothers[mothers > 0].items())

    cut = data.draw(st.sampled_from(range(len(lineage.nuclei))))
    nuclei = lineage.nuclei.copy()
    nuclei.loc[cut, PARENT] = None
    below = np.zeros(len(nuclei), bool)
    for row, parent in enumerate(lineage.parents):
        below[row] = parent != NO_PARENT and (parent == lineage.parents[cut] or below[parent])
    same = with_names(lineage)["name"] == with_names(Lineage(nuclei))["name"]
    assert same[~below].all()
