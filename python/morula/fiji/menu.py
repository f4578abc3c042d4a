"""What the entries of Fiji's menu ask of Python. Its other half is `morula.menu.Job` in Java."""

from morula.commands import DIALOGS
from morula.commands.dialog import Dialog
from morula.errors import MorulaError
from morula.extras import MissingExtraError
from morula.fiji import nuclei, workflows
from morula.fiji.child import Message, serve
from morula.fiji.forms import keywords
from morula.fiji.replies import reply_to, with_labels
from morula.progress import Progress

JOBS = nuclei.JOBS | workflows.JOBS
"""What a dialog or a button does, by its title. Any other dialog calls its command's function."""
BY_TITLE = {dialog.title: dialog for dialog in DIALOGS}


def answer(request: Message, progress: Progress) -> Message:
    """Do what a dialog's OK, or another of its buttons, asks. The reply's `lines` are for the Log window."""
    if request.fields.get("dialog") not in BY_TITLE:
        raise MorulaError(
            "This menu is from another version of Morula than its Python. "
            "Repeat `morula fiji install FIJI_DIR` in a terminal, and restart Fiji."
        )
    dialog: Dialog = BY_TITLE[request.fields["dialog"]]

    def worded_progress(task: str, done: int, total: int) -> None:
        progress(with_labels(task, dialog), done, total)

    try:
        given = keywords(dialog, request.fields["values"], is_macro=request.fields["is_macro"])
        given |= request.fields.get("keywords", {})
        if job := JOBS.get(request.fields.get("button") or dialog.title):
            reply = job(given, worded_progress)
        else:
            assert dialog.command
            reply = reply_to(dialog.command.call(given, worded_progress))
    except MissingExtraError:
        raise
    except MorulaError as error:
        raise MorulaError(with_labels(str(error), dialog)) from error
    return Message(reply | {"lines": [with_labels(line, dialog) for line in reply["lines"]]})


if __name__ == "__main__":
    serve(answer)
