"""What clicks and keys do, without a window."""

import numpy as np
import pytest

import morula
from morula.fiji.child import Message
from morula.fiji.corrector.commands import COMMANDS
from morula.fiji.corrector.contrast import choose_contrast
from morula.fiji.corrector.labels import LabelControls
from morula.fiji.corrector.service import Service
from morula.progress import silent
from tests.correct.test_editor import editor_of, write_masks
from tests.fiji.desktop import wait_for


class User:
    def __init__(self, flawed):
        self.flawed, self.service = flawed, Service()
        self.opened = self.send("open", path=str(flawed.results))

    def send(self, action, **fields):
        reply = self.service.answer(Message({"do": action, **fields}), silent)
        if "tree" in reply.fields:
            self.tree = reply.fields["tree"]
            records = np.frombuffer(reply.payload, "<i4").reshape(-1, 9).tolist()
            self.tracks = {(t, label): track for t, label, track, *_ in records}
            self.colours = {(t, label): colour for t, label, _, _, colour, *_ in records}
        return reply.fields

    def press(self, name, **fields):
        return self.send("press", name=name, **fields)

    def click(self, nucleus):
        return self.send("click", t=nucleus[0], point=self.flawed.centre(nucleus), travel=False)

    def colour(self, nucleus):
        return self.colours[nucleus]


@pytest.fixture
def user(flawed):
    user = User(flawed)
    yield user
    user.send("close")


def nucleus_of(spot):
    return spot["t"], spot["label"]


def test_every_command_is_offered_once_and_asks_for_a_selection(user):
    assert [command["name"] for command in user.opened["commands"]] == list(COMMANDS)
    keys = [key for command in COMMANDS.values() for key in command.keys]
    assert len(keys) == len(set(keys))
    for name in (name for name, command in COMMANDS.items() if command.on_selected):
        assert "Click a nucleus first" in user.press(name)["message"]


def test_doubts_are_walked_fixed_and_accepted_and_the_tables_follow(user, flawed):
    names = [user.press("next_doubt")["doubt"]["name"] for _ in range(user.opened["doubts"])]
    assert len(set(names)) == len(names)
    assert user.press("previous_doubt")["doubt"]["name"] == names[-2]
    assert user.press("accept", doubt=names[0])["refused"]
    for fix in ("merge", "split", "add"):
        shown = (user.press("next_doubt") for _ in range(20))
        doubt = next(state["doubt"] for state in shown if state["advice"].startswith(f"F: {fix}"))
        state = user.press("apply", doubt=doubt["name"])
        assert state["go"]["label"]
    assert state["tally"].endswith(" 3 edits saved")
    assert not flawed.wrong_links(user.service.session.lineage)
    wait_for(lambda: morula.open_results(flawed.results).step("measure").key, "the tables")
    assert not flawed.wrong_links(morula.open_results(flawed.results).lineage())


def test_stepping_back_and_forth_returns_to_the_same_daughter(user, flawed):
    for daughter, sister in (flawed.daughters, flawed.daughters[::-1]):
        user.click(daughter)
        assert nucleus_of(user.send("step", t=flawed.mother[0])["go"]) == flawed.mother
        assert nucleus_of(user.send("step", t=daughter[0])["go"]) == daughter
        assert nucleus_of(user.press("sister")["go"]) == sister


def test_colours_differ_within_a_frame_and_outlast_edits(user, flawed):
    first = [nucleus for nucleus in user.tracks if nucleus[0] == min(flawed.truth)]
    colours = list(map(user.colour, first))
    assert len(set(colours)) == len(first)
    user.click(first[0])
    user.press("delete")
    assert list(map(user.colour, first[1:])) == colours[1:]
    assert len({user.colour(nucleus) for nucleus in (flawed.mother, *flawed.daughters)}) == 3


def test_a_link_takes_its_second_nucleus_from_the_tree_and_survives_a_stray_click(user, flawed):
    user.click(flawed.daughters[0])
    user.press("link")
    assert user.send("click", t=flawed.mother[0], point=(0, 0, 0), travel=False)["refused"]
    state = user.send("pick", track=int(user.tracks[flawed.mother]), t=flawed.mother[0])
    assert state["tally"].endswith(" 1 edit saved") and state["waiting"] is None
    assert user.service.session.log.pins()[0].nuclei == (flawed.mother, flawed.daughters[0])


def test_masks_without_a_lineage_and_which_nucleus_a_stroke_is_for(tmp_path):
    editor = editor_of(write_masks(tmp_path))
    controls = LabelControls(editor)
    assert "link" not in [command.name for command in controls.commands]

    def drawn(tool, z, *path):
        if not controls.waiting or controls.waiting.name != tool:
            controls.press(tool)
        controls.drag(3, z, path, 1)
        return editor.log.history().done[-1].nucleus[1]

    assert drawn("brush", 2, (4, 10), (4, 14)) == 1
    assert drawn("brush", 5, (4, 8)) == 1
    assert drawn("brush", 2, (20, 20)) == 4
    assert drawn("outline", 3, (8.5, 2), (8.5, 10), (15, 10), (15, 2)) == 2
    assert drawn("eraser", 2, (5, 5)) == 1
    controls.press("split_at")
    controls.click(3, (1, 4, 3), travel=False)
    controls.click(3, (1, 4, 10), travel=False)
    assert editor.labels(3).read()[1, 4, [3, 10]].tolist() == [1, 5]


@pytest.mark.parametrize(("contrast", "blurred"), [(7, True), (200, False)])
def test_nuclei_are_grey_on_black_and_only_noisy_ones_are_smoothed(contrast, blurred):
    labels = np.zeros((200, 200), int)
    labels[50:90, 50:90] = 1
    image = np.random.default_rng(0).normal(118 + contrast * labels, 3.4)
    image[3, 3] = 60_000
    chosen, sure = choose_contrast(image, labels)
    assert sure
    assert 0.35 < (118 + contrast - chosen.black) / (chosen.white - chosen.black) < 0.8
    assert bool(chosen.blur) == blurred
