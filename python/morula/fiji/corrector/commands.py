"""What the keys do. The window lists these, and sends back a command's name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class KeyCommand:
    """One line in the window's list of keys."""

    group: str
    name: str
    keys: tuple[str, ...]
    """The first is shown."""
    title: str
    prompts: tuple[str, ...] = ()
    """One for each click that the command waits for; for a drawing tool, how to use it."""
    on_selected: bool = False
    """Whether a nucleus must be selected first."""
    question: str = ""
    """What a dialog asks, for a command that needs a word."""


DOUBTS, NUCLEI, DRAW, LINEAGE, HISTORY = "Review", "Nuclei, in 3D", "Draw on a slice", "Lineage", "History"
MOVE, STATUS, TAGS = "Move", "Not a cell, or dying", "Tags and fates"
COMMON = (DOUBTS, NUCLEI, LINEAGE, HISTORY, MOVE)
"""The groups that are always in view. The others open with a click."""
TAG = "Tag"
ANYWHERE = "on any slice, or in a side view"

COMMANDS = {
    command.name: command
    for command in (
        KeyCommand(DOUBTS, "next_doubt", ("N",), "Next doubt"),
        KeyCommand(DOUBTS, "previous_doubt", ("Shift+N",), "Previous doubt"),
        KeyCommand(DOUBTS, "apply", ("F",), "Fix it as proposed"),
        KeyCommand(DOUBTS, "accept", ("R",), "Right as it is"),
        KeyCommand(NUCLEI, "add", ("A",), "Add a missed one", ("Click the middle of the missed nucleus.",)),
        KeyCommand(NUCLEI, "delete", ("Delete", "Backspace"), "Delete", on_selected=True),
        KeyCommand(NUCLEI, "merge", ("M",), "Merge with another", (f"Click the other piece, {ANYWHERE}.",), True),
        KeyCommand(NUCLEI, "split", ("S",), "Split in two", on_selected=True),
        KeyCommand(
            NUCLEI,
            "split_at",
            ("Shift+S",),
            "Split from two clicks",
            (f"Click the middle of one of the two nuclei, {ANYWHERE}.", "Click the middle of the other one."),
        ),
        KeyCommand(DRAW, "brush", ("B",), "Brush", ("Drag to add to a nucleus, or to paint a new one.",)),
        KeyCommand(DRAW, "eraser", ("E",), "Eraser", ("Drag to rub out part of a nucleus.",)),
        KeyCommand(
            DRAW, "outline", ("O",), "Outline", ("Drag round a nucleus to give it a new outline on this slice.",)
        ),
        KeyCommand(DRAW, "interpolate", ("I",), "Fill skipped slices", on_selected=True),
        KeyCommand(
            LINEAGE, "link", ("L",), "Link to another", ("Step to another frame and click the same cell.",), True
        ),
        KeyCommand(LINEAGE, "unlink", ("U",), "Unlink from parent", on_selected=True),
        KeyCommand(
            LINEAGE, "division", ("D",), "Divides into two", ("Click one daughter.", "Click the other daughter."), True
        ),
        KeyCommand(STATUS, "death", ("K",), "Dies here", on_selected=True),
        KeyCommand(STATUS, "polar_body", ("P",), "Is a polar body", on_selected=True),
        KeyCommand(STATUS, "spurious", ("X",), "Is spurious", on_selected=True),
        KeyCommand(STATUS, "cell", ("C",), "Is a cell", on_selected=True),
        KeyCommand(LINEAGE, "sister", ("Tab",), "Go to the sister", on_selected=True),
        KeyCommand(TAGS, "tag", ("Y",), "Tag the cell...", on_selected=True, question=TAG),
        KeyCommand(TAGS, "tag_progeny", ("Shift+Y",), "Tag with progeny...", on_selected=True, question=TAG),
        KeyCommand(TAGS, "untag", ("Shift+U",), "Remove a tag...", on_selected=True, question=TAG),
        KeyCommand(TAGS, "inner", ("1",), "Fate is ICM", on_selected=True),
        KeyCommand(TAGS, "outer", ("2",), "Fate is TE", on_selected=True),
        KeyCommand(TAGS, "exclude", ("3",), "Exclude from analysis", on_selected=True),
        KeyCommand(TAGS, "unset_fate", ("0",), "Take back the fate", on_selected=True),
        KeyCommand(HISTORY, "undo", ("Ctrl+Z",), "Undo"),
        KeyCommand(HISTORY, "redo", ("Ctrl+Y", "Ctrl+Shift+Z"), "Redo"),
        KeyCommand(HISTORY, "cancel", ("Esc",), "Cancel, or deselect"),
        KeyCommand(MOVE, "find", ("Ctrl+F",), "Find a cell...", question="Name"),
    )
}
TOOLS = ("brush", "eraser", "outline")
"""These stay in hand until another command is given."""
