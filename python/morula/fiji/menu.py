"""What the commands in Fiji's menu ask of Python. Its other half is `morula.menu.Job` in Java."""

import re

from morula.errors import MorulaError
from morula.extras import MissingExtraError
from morula.fiji import nuclei, workflows
from morula.fiji.child import Message, serve
from morula.progress import Progress

JOBS = nuclei.JOBS | workflows.JOBS
IN_DIALOG = {
    "such as --voxel-size": 'under "Voxel size", such as',
    "--voxel-size Z Y X": '"Voxel size"',
    "--voxel-size": '"Voxel size"',
    "--interval": '"Interval"',
    "--align-at": '"Time 0 at"',
    "--start-time": '"Start times"',
    "with `morula correct`, or name frames whose labels are right with --frames": "first",
    "Run `morula track`": "Use Run Pipeline",
    "Finish `morula run`": "Finish Run Pipeline",
    "Name one, in quotes:": "Give one of them, as in",
    "with --channel": "the channel",
    "--model": '"Model"',
    "--nucleus-size": '"Nucleus size"',
    "--no-mend": '"no" under "Mend labels"',
    "--mend": '"yes" under "Mend labels"',
    "--labels": '"Own labels"',
    "--specimen": 'Run Pipeline\'s "Specimen" as',
    "--embryo": '"Embryo"',
    "--cells-only": '"Leave out polar bodies and debris"',
    "Give the folder named after -o": "Choose the folder that Run Pipeline made",
    "with -o": 'under "Save as"',
    "Give the folder of a Fiji with --fiji": "Use this command in Fiji, which has it",
}
"""Messages name the command line's options; a person in Fiji knows the dialog's fields."""


def answer(request: Message, progress: Progress) -> Message:
    """Do what the field `do` names. The reply's `lines` are for the Log window."""
    words = _words(request.fields.get("titles", {}))
    try:
        reply = JOBS[request.fields["do"]](
            request.fields, lambda task, *steps: progress(_reworded(task, words), *steps)
        )
    except MissingExtraError:
        raise
    except MorulaError as error:
        raise MorulaError(_reworded(str(error), words)) from error
    return Message(reply | {"lines": [_reworded(line, words) for line in reply["lines"]]})


def _words(titles: dict[str, str]) -> dict[str, str]:
    """A field's key is the name of its option."""
    own = {f"--{key.replace('_', '-')}": f'"{title}"' for key, title in titles.items()}
    own |= {"--model": own["--start-from"]} if "start_from" in titles else {}  # There, "model" is what is made.
    output = next((titles[key] for key in ("output", "results", "model", "crops") if key in titles), None)
    return IN_DIALOG | own | ({"with -o": f'under "{output}"', "-o": f'"{output}"'} if output else {})


def _reworded(message: str, words: dict[str, str]) -> str:
    options = "|".join(map(re.escape, words))
    return re.sub(rf"(?<![^ ])({options})(?![\w/\\-])", lambda found: words[found[0]], message)


if __name__ == "__main__":
    serve(answer)
