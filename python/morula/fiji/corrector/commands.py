"""What the keys do. The window lists these, and sends back a command's name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Command:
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
        Command(DOUBTS, "next_doubt", ("N",), "Next doubt"),
        Command(DOUBTS, "previous_doubt", ("Shift+N",), "Previous doubt"),
        Command(DOUBTS, "apply", ("F",), "Fix it as proposed"),
        Command(DOUBTS, "accept", ("R",), "Right as it is"),
        Command(NUCLEI, "add", ("A",), "Add a missed one", ("Click the middle of the missed nucleus.",)),
        Command(NUCLEI, "delete", ("Delete", "Backspace"), "Delete", on_selected=True),
        Command(NUCLEI, "merge", ("M",), "Merge with another", (f"Click the other piece, {ANYWHERE}.",), True),
        Command(NUCLEI, "split", ("S",), "Split in two", on_selected=True),
        Command(
            NUCLEI,
            "split_at",
            ("Shift+S",),
            "Split from two clicks",
            (f"Click the middle of one of the two nuclei, {ANYWHERE}.", "Click the middle of the other one."),
        ),
        Command(DRAW, "brush", ("B",), "Brush", ("Drag to add to a nucleus, or to paint a new one.",)),
        Command(DRAW, "eraser", ("E",), "Eraser", ("Drag to rub out part of a nucleus.",)),
        Command(DRAW, "outline", ("O",), "Outline", ("Drag round a nucleus to give it a new outline on this slice.",)),
        Command(DRAW, "interpolate", ("I",), "Fill skipped slices", on_selected=True),
        Command(LINEAGE, "link", ("L",), "Link to another", ("Step to another frame and click the same cell.",), True),
        Command(LINEAGE, "unlink", ("U",), "Unlink from parent", on_selected=True),
        Command(
            LINEAGE, "division", ("D",), "Divides into two", ("Click one daughter.", "Click the other daughter."), True
        ),
        Command(STATUS, "death", ("K",), "Dies here", on_selected=True),
        Command(STATUS, "polar_body", ("P",), "Is a polar body", on_selected=True),
        Command(STATUS, "spurious", ("X",), "Is spurious", on_selected=True),
        Command(STATUS, "cell", ("C",), "Is a cell", on_selected=True),
        Command(LINEAGE, "sister", ("Tab",), "Go to the sister", on_selected=True),
        Command(TAGS, "tag", ("Y",), "Tag the cell...", on_selected=True, question=TAG),
        Command(TAGS, "tag_progeny", ("Shift+Y",), "Tag with progeny...", on_selected=True, question=TAG),
        Command(TAGS, "untag", ("Shift+U",), "Remove a tag...", on_selected=True, question=TAG),
        Command(TAGS, "inner", ("1",), "Fate is ICM", on_selected=True),
        Command(TAGS, "outer", ("2",), "Fate is TE", on_selected=True),
        Command(TAGS, "exclude", ("3",), "Exclude from analysis", on_selected=True),
        Command(TAGS, "unset_fate", ("0",), "Take back the fate", on_selected=True),
        Command(HISTORY, "undo", ("Ctrl+Z",), "Undo"),
        Command(HISTORY, "redo", ("Ctrl+Y", "Ctrl+Shift+Z"), "Redo"),
        Command(HISTORY, "cancel", ("Esc",), "Cancel, or deselect"),
        Command(MOVE, "find", ("Ctrl+F",), "Find a cell...", question="Name"),
    )
}
TOOLS = ("brush", "eraser", "outline")
"""These stay in hand until another command is given."""
