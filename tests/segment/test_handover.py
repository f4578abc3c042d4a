from hypothesis import given
from hypothesis import strategies as st

from morula.segment.handover import Handover, find_handover


def test_flickering_counts_switch_once():
    counts = [30, 50, 31, 33, 47, 48, 47, 49, 0, 48, 50, 46, 64, 66, 70, 71, 20]
    assert find_handover(enumerate(counts)) == Handover(3, 7, 13)


def test_a_single_stack_takes_the_model_of_its_count():
    assert not find_handover([(5, 40)]).is_late(5)
    assert find_handover([(5, 40)]).is_averaged(5)
    assert find_handover([(5, 100)]).is_late(5)
    assert not find_handover([(5, 100)]).is_averaged(5)


def test_no_frame_is_counted_once_the_answer_is_known():
    counts = enumerate([100] * 10)
    find_handover(counts)
    assert next(counts)[0] == 3


@given(st.lists(st.integers(0, 90)), st.lists(st.integers(0, 90)))
def test_the_stages_are_in_order_and_later_frames_leave_a_settled_switch_alone(counts, more):
    counts = [*counts, 50, 50, 50]
    longer = find_handover(enumerate(counts + more))
    assert longer.switch == find_handover(enumerate(counts)).switch
    assert longer.average_from <= longer.switch
    assert longer.average_until is None or longer.switch <= longer.average_until
