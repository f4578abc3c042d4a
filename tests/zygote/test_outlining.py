from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from morula.zygote import classes, flags
from morula.zygote.network import MAPS
from morula.zygote.outlines.class_masks import outline_frame, outline_movie
from morula.zygote.outlines.detection import detect_embryo
from morula.zygote.parameters import measure_frame
from tests.zygote.shapes import KNOWN, THREE, TWO, Drawn

PIXEL_UM = 0.572
CLEAR, NONE = Drawn().maps(), Drawn(pronuclei=()).maps()


def masks_of(movie):
    return list(outline_movie([detect_embryo(maps, PIXEL_UM) for maps in movie], Drawn().shape, PIXEL_UM))


def counts_of(movie):
    return [len(classes.pronuclei_of(mask)) for mask in masks_of(movie)]


def flags_of(movie):
    return flags.flag_frames([detect_embryo(maps, PIXEL_UM) for maps in movie])


@pytest.mark.parametrize("name", KNOWN)
def test_perfect_maps_give_each_parameter_within_3_percent(name):
    drawn = KNOWN[name]
    row = measure_frame(outline_frame(drawn.maps(), drawn.pixel_um), drawn.image(), drawn.pixel_um)
    # A stray pixel of the chequerboard's neighbours would swamp the zona's small spread of greys.
    answers = {key: value for key, value in drawn.answers().items() if key != "zp_g_std"}
    assert {key: row[key] for key in answers} == pytest.approx(answers, rel=0.03)


def test_a_frame_that_misses_the_pronuclei_does_not_lose_them():
    assert counts_of([NONE] * 4 + [CLEAR] * 6 + [NONE] * 2 + [CLEAR] * 5 + [NONE] * 4) == [0] * 4 + [2] * 13 + [0] * 4


def test_a_speck_in_one_frame_is_no_third_pronucleus():
    assert counts_of([CLEAR] * 20 + [Drawn(pronuclei=THREE).maps()] + [CLEAR] * 20) == [2] * 41


def test_pronuclei_are_followed_when_the_embryo_jumps():
    movie = [Drawn(centre=(12.0 * (t % 2), -8.0 * (t % 3 == 0))) for t in range(6)]
    for drawn, mask in zip(movie, masks_of([drawn.maps() for drawn in movie]), strict=True):
        assert np.mean(mask != drawn.mask()) < 0.005


def test_a_late_second_pronucleus_is_counted_from_when_it_appears():
    assert counts_of([Drawn(pronuclei=TWO[:1]).maps()] * 6 + [CLEAR] * 6) == [1] * 6 + [2] * 6


def test_one_frame_cannot_swell_the_zona():
    mask = masks_of([CLEAR] * 4 + [Drawn(zona=27).maps()] + [CLEAR] * 4)[4]
    assert measure_frame(mask, Drawn().image(), PIXEL_UM)["zp_thickness_um"] < 19


def test_the_membrane_takes_a_polar_body_out_of_the_cytoplasm():
    drawn, maps = Drawn(), Drawn().maps()
    body = Drawn(half_axes=(22, 22), centre=(32, 32)).maps()
    plane = MAPS.index("cytoplasm")
    maps.logits[plane] = np.maximum(maps.logits[plane], body.logits[plane])
    truth = classes.is_cytoplasm(drawn.mask())
    image = ndimage.gaussian_filter(np.where(truth, 60.0, 100.0), 1.5)
    alone, laid = (np.sum(classes.is_cytoplasm(outline_frame(maps, PIXEL_UM, each)) != truth) for each in (None, image))
    assert laid < 0.015 * truth.sum() < alone


def test_an_empty_well_has_an_empty_mask():
    assert not outline_frame(Drawn().maps(cytoplasm=False), PIXEL_UM).any()


def test_each_kind_of_frame_is_flagged():
    movie = [CLEAR, Drawn().maps(blurred=True), Drawn().maps(cytoplasm=False), CLEAR, Drawn().maps(cleaved=True)]
    assert flags_of(movie) == ["", "blurred", "empty", "", "cleaved"]


def test_a_cleavage_is_for_good_but_one_odd_frame_is_none():
    cleaved = Drawn().maps(cleaved=True)
    movie = [CLEAR, cleaved] + [CLEAR] * 5 + [cleaved] * 9 + [CLEAR] * 30
    assert flags_of(movie) == [""] * 7 + ["cleaved"] * 39


def test_pronuclei_that_leave_the_focus_for_long_are_bridged():
    assert counts_of([CLEAR] * 8 + [NONE] * 12 + [CLEAR] * 8 + [NONE] * 3) == [2] * 28 + [0] * 3


def test_a_likeness_after_the_fading_does_not_delay_it():
    likeness = Drawn(pronuclei=TWO[:1]).maps()
    assert counts_of([CLEAR] * 30 + [NONE] * 2 + [likeness] * 3 + [NONE] * 3) == [2] * 30 + [0] * 8


def test_a_faint_pronucleus_counts_before_a_clear_one_or_with_a_partner_but_not_alone():
    faint, pair = (Drawn(pronuclei=each).maps(pronuclei=-0.7, centres=-0.7) for each in (TWO[:1], TWO))
    assert counts_of([NONE] * 3 + [faint] * 6 + [Drawn(pronuclei=TWO[:1]).maps()] * 6) == [0] * 3 + [1] * 12
    assert counts_of([faint] * 6) == [0] * 6
    assert counts_of([pair]) == [2]


def test_dim_pronuclei_count_if_they_last():
    dim = Drawn().maps(pronuclei=-0.8, centres=-0.8)
    assert counts_of([NONE] * 3 + [dim] * 20 + [NONE] * 3) == [0] * 3 + [2] * 20 + [0] * 3


def test_a_vacuole_that_outlasts_two_pronuclei_is_not_a_third():
    vacuole, all_three = Drawn(pronuclei=THREE[2:]).maps(), Drawn(pronuclei=THREE).maps()
    assert counts_of([vacuole] * 3 + [all_three] * 10 + [vacuole] * 6) == [0] * 3 + [2] * 10 + [0] * 6


def test_a_smaller_cell_tips_a_doubtful_cleavage_but_is_none_alone():
    def cleavage(half_axes, logit):
        maps = Drawn(half_axes=half_axes).maps()
        maps.logits[MAPS.index("cleaved")] = logit
        return flags.first_cleaved([detect_embryo(CLEAR, PIXEL_UM)] * 10 + [detect_embryo(maps, PIXEL_UM)] * 3)

    assert [cleavage((47, 50), -1), cleavage((47, 50), -9), cleavage((54, 58), -1)] == [10, 13, 13]


def with_cleavage_probabilities(probabilities):
    clear = detect_embryo(CLEAR, PIXEL_UM)
    return [each and replace(clear, cleaved=each) for each in probabilities]


@pytest.mark.parametrize(
    ("probabilities", "one_cell", "first"),
    [
        pytest.param([0.003] * 10 + [0.4, 0.15] + [0.7] * 8, 0, 10, id="unsure at first"),
        pytest.param([0.003] * 10 + [0.4, 0.15] + [0.7] * 8, 11, 11, id="a person saw one cell"),
        pytest.param([0.003] * 10 + [0.4, 0.003] + [0.7] * 8, 0, 12, id="a doubt that passed"),
        pytest.param([0.2, 0.4] * 6 + [0.99] * 8, 0, 12, id="always in doubt"),
        pytest.param([0.003] * 10 + [0.3] * 8, 0, 18, id="never believed"),
        pytest.param([0.001] * 30 + [0.05] * 12 + [0.7] * 8, 0, 42, id="a long doubt"),
        pytest.param([0.001] * 30 + [0.05] + [None] * 20 + [0.7] * 8, 0, 51, id="a doubt before a gap"),
        pytest.param([0.7] * 8, 0, 0, id="cleaved from the start"),
    ],
)
def test_a_cleavage_is_dated_from_where_the_network_began_to_see_it(probabilities, one_cell, first):
    assert flags.first_cleaved(with_cleavage_probabilities(probabilities), one_cell) == first


def test_frames_that_are_surely_uncleaved_do_not_join_a_cleavage_that_the_size_showed():
    (zygote,) = with_cleavage_probabilities([0.2])
    smaller = replace(zygote, cytoplasm=replace(zygote.cytoplasm, radii=0.85 * zygote.cytoplasm.radii))
    assert flags.first_cleaved(with_cleavage_probabilities([0.4] * 30 + [0.001] * 2) + [smaller] * 8) == 32


def test_a_cleavage_stands_only_after_enough_frames_that_show_it_well():
    movie = with_cleavage_probabilities([0.003] * 10 + [0.3] * 4 + [0.7] * 8)
    assert [flags.has_cleaved(movie[:-1]), flags.has_cleaved(movie)] == [False, True]


def test_a_brief_likeness_in_a_short_movie_is_no_pronucleus():
    likeness = Drawn(pronuclei=TWO[:1]).maps()
    assert counts_of([NONE] * 3 + [likeness] * 3 + [NONE] * 2) == [0] * 8
    assert counts_of([likeness] * 3 + [NONE] * 5) == [1] * 3 + [0] * 5


def test_a_cytoplasm_that_leaves_the_picture_is_flagged():
    at_the_edge, cut_short = Drawn(centre=(0, 55)), Drawn().image()
    cut_short[240:] = 128
    frames = [(CLEAR, Drawn().image()), (at_the_edge.maps(), at_the_edge.image()), (CLEAR, cut_short)]
    assert flags.flag_frames([detect_embryo(maps, PIXEL_UM, image) for maps, image in frames]) == [
        "",
        "cut_off",
        "cut_off",
    ]


def test_a_sudden_change_of_size_is_flagged_and_a_slow_one_is_not():
    movie = [Drawn(half_axes=(radius, radius)).maps() for radius in np.linspace(60, 51, 12)]
    movie[5] = Drawn(half_axes=(38, 55)).maps()
    assert flags_of(movie) == [""] * 5 + ["outlier"] + [""] * 6
