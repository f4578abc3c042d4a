"""What the commands in Fiji's menu ask of Python. Its other half is `morula.menu.Job` in Java."""

from morula.errors import MorulaError
from morula.extras import MissingExtraError
from morula.fiji import nuclei, workflows
from morula.fiji.child import Message, serve
from morula.mentions import reword
from morula.progress import Progress

JOBS = nuclei.JOBS | workflows.JOBS
COMMANDS = {"`morula track`": "Run Pipeline", "`morula run`": "Run Pipeline", "`morula correct`": "Correct"}


def answer(request: Message, progress: Progress) -> Message:
    """Do what the field `do` names. The reply's `lines` are for the Log window."""
    titles = request.fields.get("titles", {})
    titles["output"] = next((titles[k] for k in ("output", "results", "model", "crops") if k in titles), "Save in")
    titles |= {"model": titles["start_from"]} if "start_from" in titles else {}

    def worded(text: str) -> str:
        for command, title in COMMANDS.items():
            text = text.replace(command, title)
        return reword(text, lambda each: each.as_field(titles.get(each.name, each.name.replace("_", " ").capitalize())))

    try:
        reply = JOBS[request.fields["do"]](request.fields, lambda task, *steps: progress(worded(task), *steps))
    except MissingExtraError:
        raise
    except MorulaError as error:
        raise MorulaError(worded(str(error))) from error
    return Message(reply | {"lines": [worded(line) for line in reply["lines"]]})


if __name__ == "__main__":
    serve(answer)
