"""Python as the plugin's child process. Its other half is `morula.python.Python` in Java."""

import json
import os
import queue
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, BinaryIO, NoReturn

from morula.errors import MorulaError
from morula.extras import MissingExtraError
from morula.progress import Progress


@dataclass(frozen=True)
class Message:
    """What crosses the pipe: fields that JSON can hold, and raw bytes for pixels."""

    fields: dict[str, Any] = field(default_factory=dict)
    """The names `bytes`, `error`, `lacks_extra` and `progress` are taken."""
    payload: bytes = b""


def serve(answer: Callable[[Message, Progress], Message]) -> NoReturn:
    """Answer requests in turn. The process ends, even in mid-answer, as soon as Fiji closes the pipe or dies."""
    incoming, outgoing = _take_pipes()
    requests: queue.SimpleQueue[Message] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    sending = threading.Lock()

    def send(message: Message) -> None:
        line = json.dumps({"bytes": len(message.payload), **message.fields})
        with sending:
            outgoing.writelines([line.encode(), b"\n", message.payload])
            outgoing.flush()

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


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Keep the pipes to ourselves, so that no library prints into a message and no worker holds them open."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def _listen(pipe: BinaryIO, requests: queue.SimpleQueue[Message]) -> None:
    try:
        while (line := pipe.readline()).endswith(b"\n"):
            fields = json.loads(line)
            size = fields.pop("bytes")
            if len(payload := pipe.read(size)) == size:
                requests.put(Message(fields, payload))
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
