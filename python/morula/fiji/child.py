"""Python as the plugin's child process. Its other half is `morula.python.Python` in Java."""

import os
import queue
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, NoReturn

from morula.errors import MorulaError
from morula.extras import MissingExtraError
from morula.images.fiji import pipe
from morula.images.fiji.pipe import Message
from morula.mentions import in_plain_words
from morula.progress import Progress

__all__ = ["Message", "serve"]

SHOWN = ("error", "message", "notice")
"""The fields of a reply that a person reads."""


def serve(answer: Callable[[Message, Progress], Message]) -> NoReturn:
    """Answer requests in turn. The process ends, even in mid-answer, as soon as Fiji closes the pipe or dies."""
    incoming, outgoing = _take_pipes()
    requests, answers = queue.SimpleQueue[Message](), queue.SimpleQueue[Message]()
    threading.Thread(target=_listen, args=(incoming, requests, answers), daemon=True).start()
    sending = threading.Lock()

    def send(message: Message) -> None:
        with sending:
            pipe.send(outgoing, _in_plain_words(message))

    def ask(question: Message) -> Message:
        send(question)
        return answers.get()

    pipe.FIJI.parent = ask

    def progress(task: str, done: int, total: int) -> None:
        send(Message({"progress": {"task": task, "done": done, "total": total}}))

    while True:
        try:
            send(answer(requests.get(), progress))
        except MissingExtraError as error:
            send(Message({"error": str(error), "lacks_extra": error.extra}))
        except (MorulaError, OSError) as error:
            send(Message({"error": str(error)}))
        except Exception as error:
            traceback.print_exc()
            send(Message({"error": f"Morula met a fault of its own ({type(error).__name__}: {error})."}))


def _in_plain_words(message: Message) -> Message:
    """Word the options that are no dialog's fields, as in the corrector."""
    shown = {key: in_plain_words(text) for key in SHOWN if isinstance(text := message.fields.get(key), str)}
    return Message(message.fields | shown, message.payload)


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Keep the pipes to ourselves, so that no library prints into a message and no worker holds them open."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def _listen(incoming: BinaryIO, requests: queue.SimpleQueue[Message], answers: queue.SimpleQueue[Message]) -> None:
    try:
        while message := pipe.receive(incoming):
            (answers if "answer" in message.fields else requests).put(message)
    finally:
        _end()


def _end() -> NoReturn:
    """Stop at once, with any workers. Every write is atomic, so this is as safe as any other moment."""
    try:
        import psutil

        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
    finally:
        os._exit(0)
