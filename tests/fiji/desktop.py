"""A running ImageJ that a test sends macros, clicks and keys to."""

import base64
import itertools
import os
import subprocess
import threading
import time
from concurrent.futures import Future
from typing import NamedTuple

import psutil

PATIENCE = 120
"""Seconds. Only a failing test waits so long."""


def wait_for(condition, what="the condition", seconds=PATIENCE):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.05)
    return value


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Widget(NamedTuple):
    kind: str
    x: int
    y: int
    width: int
    height: int
    text: str


class ImageJ:
    """ImageJ from `folder`, on an X display or headless. Its preferences are kept in `home`."""

    def __init__(self, folder, driver, home, display=None):
        self.environment = {**os.environ, "DISPLAY": display or "", "LC_ALL": "C.UTF-8"}
        self.output = []
        self._answers, self._numbers = {}, itertools.count()
        options = [f"-Dplugins.dir={folder}", f"-Duser.home={home}", f"-Djava.awt.headless={display is None}"]
        lean = ["-Xmx1500m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
        self.process = subprocess.Popen(
            ["java", *lean, *options, "-cp", os.pathsep.join([str(folder / "ij.jar"), str(driver)]), "Driver"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env=self.environment,
            cwd=home,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            if line.startswith("answer "):
                _, number, result = line.split(" ")
                self._answers[number].set_result(base64.b64decode(result).decode())
            elif line.strip():
                self.output.append(line.rstrip("\n"))

    def start(self, macro, argument=""):
        """Start a macro, which reads `argument` with getArgument(). The future gives the text that it returns."""
        number = str(next(self._numbers))
        self._answers[number] = Future()
        encoded = (base64.b64encode(str(text).encode()).decode() for text in (macro, argument))
        print(number, *encoded, file=self.process.stdin, flush=True)
        return self._answers[number]

    def run(self, macro, argument=""):
        return self.start(macro, argument).result(PATIENCE)

    def choose(self, command):
        """Choose a command from the menu, as a person does: no macro is running, so its dialog opens."""
        self.run("doCommand(getArgument());", command)

    def widgets(self, title):
        """The visible parts of the windows whose whole title matches this pattern; the window comes first."""
        rows = (line.split("\t", 5) for line in self.run("widgets", title).splitlines())
        return [Widget(kind, *map(int, box), text) for kind, *box, text in rows]

    def window(self, title):
        """`widgets`, once there is such a window."""
        return wait_for(lambda: self.widgets(title), f"a window {title!r}; ImageJ printed {self.output}")

    def text(self, title):
        return " ".join(widget.text for widget in self.window(title) if widget.text)

    def xdotool(self, *arguments):
        done = subprocess.run(["xdotool", *map(str, arguments)], env=self.environment, capture_output=True, check=True)
        return done.stdout.decode().strip()

    def click(self, widget):
        self.xdotool("mousemove", widget.x + widget.width // 2, widget.y + widget.height // 2, "click", 1)

    def press(self, title, button):
        self.click(next(widget for widget in self.window(title) if widget.text.strip() == button))

    def answer(self, title, button):
        """Press a button that closes its dialog; again, if the dialog was not yet on the screen to be clicked."""
        widgets = self.window(title)

        def closed():
            self.click(next(widget for widget in widgets if widget.text.strip() == button))
            time.sleep(0.3)
            return not self.widgets(title)

        wait_for(closed, f"{title!r} to close")

    def screenshot(self, path):
        from PIL import ImageGrab

        ImageGrab.grab(xdisplay=self.environment["DISPLAY"]).save(path)

    def children(self):
        return [child for child in psutil.Process(self.process.pid).children(recursive=True) if is_running(child)]

    def kill(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        self.process.stdin.close()
        self.process.stdout.close()
