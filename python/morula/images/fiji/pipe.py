"""Messages to and from Java. Its other half is `morula.python.Pipe`."""

import atexit
import json
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any

from morula.errors import MorulaError

LAUNCHER = "morula.fiji.reader"
"""This module finds a Fiji, and runs its Java without a window."""


class UnreachableError(MorulaError):
    """The images may be whole, but the Fiji that would read them is missing, or does not have them open."""


@dataclass(frozen=True)
class Message:
    """What crosses the pipe: fields that JSON can hold, and raw bytes for pixels."""

    fields: dict[str, Any] = field(default_factory=dict)
    """The names `answer`, `ask`, `bytes`, `error`, `lacks_extra` and `progress` are taken."""
    payload: bytes = b""


def send(pipe: IO[bytes], message: Message) -> None:
    """Write one line of JSON, and then the payload."""
    line = json.dumps({"bytes": len(message.payload), **message.fields})
    pipe.writelines([line.encode(), b"\n", message.payload])
    pipe.flush()


def receive(pipe: IO[bytes]) -> Message | None:
    """Return the next message, or None once the pipe is closed."""
    while (line := pipe.readline()).endswith(b"\n"):
        if line.startswith(b"{"):  # Java prints some of its own warnings here.
            fields = json.loads(line)
            size = fields.pop("bytes")
            return Message(fields, payload) if len(payload := pipe.read(size)) == size else None
    return None


class Fiji:
    """The Fiji that has started this Python, or else one that is started at the first question."""

    def __init__(self) -> None:
        self.parent: Callable[[Message], Message] | None = None
        """This puts a question to the Fiji that has started this Python."""
        self._own: subprocess.Popen[bytes] | None = None
        self._one_question = threading.Lock()
        atexit.register(self.close)

    def ask(self, question: str, **fields: Any) -> Message:
        """Return the answer of `morula.images.Images`."""
        with self._one_question:
            answer = (self.parent or self._ask_own)(Message({"ask": question, **fields}))
        if error := answer.fields.get("error"):
            raise (MorulaError if "answer" in answer.fields else UnreachableError)(error)
        return answer

    def close(self) -> None:
        """End the Java that this process has started, which stops when its pipe closes."""
        own, self._own = self._own, None
        if own:
            with suppress(OSError), own:
                pass

    def _ask_own(self, question: Message) -> Message:
        command = [sys.executable, "-P", "-m", LAUNCHER]
        pipe, answer = subprocess.PIPE, None
        own = self._own = self._own or subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        assert own.stdin and own.stdout
        try:
            with suppress(OSError):  # A launcher that finds no Fiji says so at once, and ends.
                send(own.stdin, question)
            answer = receive(own.stdout)
        finally:
            if not answer or "answer" not in answer.fields:
                self.close()
        if not answer:
            raise MorulaError("Fiji's Java stopped while it read the images. Check that Fiji itself opens them.")
        return answer


FIJI = Fiji()
