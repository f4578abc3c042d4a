"""Channels, projections, colours and the pictures of a doubt, without a window."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import morula
from morula.fiji.corrector.colouring import FATES, LEVELS, UNKNOWN
from morula.fiji.corrector.pictures import Pictures
from morula.fiji.corrector.track_colours import TOUCHING, TrackColours
from morula.lineage import KEY, PARENT, POSITION, Lineage
from tests.correct.flawed import MICROSCOPE
from tests.fiji.corrector.signalled import add_rival, add_signal
from tests.fiji.corrector.test_service import User, nucleus_of, user  # noqa: F401


def tiles(state):
    return {(tile["row"], tile["title"]): nucleus_of(tile) for tile in state["tiles"] if tile["column"]}


def test_a_signal_lies_on_its_nuclei_in_a_slice_a_side_view_and_a_projection(flawed, tmp_path):
    add_signal(flawed, tmp_path)
    pictures, first, last = Pictures(), min(flawed.truth), max(flawed.truth)
    assert pictures.open(str(flawed.results)).fields["signals"] == ["Cdx2"]
    image, truth = morula.open_results(flawed.results).movie().frames[first].read(), flawed.truth[first]
    z, y, _ = np.round(flawed.centre((first, 1))).astype(int).tolist()
    for region, projected in (np.s_[z : z + 1, :, :], False), (np.s_[:, y : y + 1, :], False), (np.s_[:, :, :], True):
        low, high = zip(*(part.indices(size)[:2] for part, size in zip(region, truth.shape, strict=True)), strict=True)
        reply = pictures.picture({"t": first, "low": low, "high": high, "signal": "Cdx2", "projected": projected})
        shown, odd = (each[region].max(axis=0) if projected else each[region] for each in (image, truth % 2))
        assert np.array_equal(np.frombuffer(reply.payload, "<u2", shown.size), shown.ravel())
        labels = np.frombuffer(reply.payload, "<i4", shown.size, 2 * shown.size)
        assert np.array_equal(labels != 0, (truth[region].any(axis=0) if projected else truth[region] != 0).ravel())
        np.testing.assert_allclose(
            np.frombuffer(reply.payload, "<f4", -1, 6 * shown.size), odd.ravel() / 1.5, atol=0.01
        )
    assert not pictures.picture({"t": last, "low": low, "high": high, "signal": "Cdx2"}).fields["signal"]
    pictures.recent.close()


def test_colours_follow_founder_signal_doubt_and_fate(flawed, tmp_path):
    add_signal(flawed, tmp_path)
    doubted, _, _ = add_rival(flawed)
    person, first = User(flawed), min(flawed.truth)
    assert person.send("colour", by=None)["colouring"] == "Founder"
    assert len({person.colour(nucleus) for nucleus in (flawed.mother, *flawed.daughters)}) == 1
    assert person.colour((first, 1)) != person.colour((first, 2))
    person.send("colour", by="Signal Cdx2")
    assert [person.colour(each) for each in ((first, 1), (first, 2), flawed.daughters[0])] == [
        pytest.approx(LEVELS[-1], abs=0x020202),
        LEVELS[0],
        UNKNOWN,
    ]
    person.send("colour", by="Doubt")
    assert person.colour(doubted) == person.tree["key"][-1]["colour"] != person.colour((first, 1))
    person.send("colour", by="Fate")
    person.click(flawed.mother)
    person.press("inner")
    assert [person.colour(each) for each in flawed.daughters] == [FATES["ICM"]] * 2
    person.press("undo")
    assert person.colour(flawed.mother) == UNKNOWN
    person.send("close")


@settings(max_examples=15, deadline=None)
@given(st.integers(0, 1000), st.integers(1, 150))
def test_nuclei_that_may_touch_never_share_a_colour_even_after_they_move(seed, cells):
    random, colours = np.random.default_rng(seed), TrackColours()
    nuclei = pd.DataFrame([(t, label) for t in range(4) for label in range(1, cells + 1)], columns=KEY)
    nuclei[PARENT] = (nuclei[KEY] - [1, 0]).where(nuclei["t"] > 0)
    grid = 2.0 * np.argwhere(np.ones((6, 6, 6)))
    for _ in range(2):
        nuclei[POSITION] = np.concatenate([random.permutation(grid)[:cells] for _ in range(4)])
        found = colours.of(Lineage(nuclei.assign(volume_um3=4 / 3 * np.pi * 0.9**3)))
        for _, frame in nuclei.groupby("t"):
            near = cdist(frame[POSITION], frame[POSITION]) < 1.8 * TOUCHING
            assert (near & (found[:, None] == found)).sum() == cells


def test_a_doubt_shows_all_that_it_names_and_one_key_takes_the_rival(flawed):
    child, parent, rival = add_rival(flawed)
    person = User(flawed)
    state = person.press("next_doubt")
    assert (tiles(state)[0, "Before"], tiles(state)[1, "Before"]) == (parent, rival) and parent[0] == child[0] - 2
    assert [link["ends"] for link in state["links"] if link["proposed"]] == [[*rival, *child]]
    assert f"F: link it to nucleus {rival[1]} of frame {rival[0]} " in state["advice"]
    gap = next(each for each in (person.press("next_doubt") for _ in range(9)) if (0, "Missing") in tiles(each))
    assert list(tiles(gap).values()) == [parent, (flawed.missed[0], 0), child]
    while person.press("next_doubt")["doubt"] != state["doubt"]:
        pass
    assert tiles(person.press("apply"))[0, "Before"] == rival
    person.send("close")


def test_a_division_shows_its_three_nuclei_from_any_of_them(user, flawed):  # noqa: F811
    for nucleus in (flawed.mother, *flawed.daughters):
        assert {flawed.mother, *flawed.daughters} <= set(tiles(user.click(nucleus)).values())


def test_a_click_in_a_projection_finds_its_slice(user, flawed):  # noqa: F811
    t, _ = flawed.missed
    z, y, x = flawed.centre(flawed.missed)
    assert set(flawed.truth[t][:, round(y), round(x)]) == {0, flawed.missed[1]}
    user.press("add")
    added = user.send("click", t=t, point=(0, y, x), travel=True, projected=True)["selected"]
    assert np.abs(np.subtract(added["point"], (z, y, x)) * MICROSCOPE.voxel_size).max() < 2
    user.press("cancel")
    assert user.send("click", t=t, point=(0, y, x), travel=True, projected=True)["selected"] == added
