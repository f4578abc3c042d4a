"""The corrector's window, as a person at the keyboard uses it."""

import re

import numpy as np
from PIL import ImageGrab

from tests.fiji.desktop import wait_for

TITLE = "Morula: .*"


class Window:
    """Each action returns when the window shows its outcome."""

    def __init__(self, imagej, results=None):
        self.imagej = imagej
        if results:
            imagej.run('run("Correct...", "results=[" + getArgument() + "]");', results)
        wait_for(lambda: self.text("ImageView"), f"the first picture; ImageJ printed {imagej.output}")
        self.focus()

    def focus(self):
        """Without a window manager, the keyboard must be given to the window."""
        self.imagej.xdotool("search", "--sync", "--onlyvisible", "--name", "^Morula: ", "windowfocus")
        # A click on the banner does nothing else.
        self.imagej.click(self.part("Banner"))

    def part(self, kind):
        return next(widget for widget in self.imagej.window(TITLE) if widget.kind == kind)

    def text(self, kind):
        return next((widget.text for widget in self.imagej.widgets(TITLE) if widget.kind == kind), "")

    def targets(self, kind):
        """What a pane lists as clickable: its words, and where on the screen."""
        part = self.part(kind)
        found = re.findall(r"(.*?) @(-?\d+),(-?\d+);", part.text)
        return {words: (part.x + int(x), part.y + int(y)) for words, x, y in found}

    def choose(self, kind, pattern):
        """Click what has these words, once it is shown."""

        def places():
            return [at for words, at in self.targets(kind).items() if re.fullmatch(pattern, words)]

        self.imagej.xdotool("mousemove", *wait_for(places, f"{pattern!r} in {kind}")[0], "click", 1)

    def reply(self, title, text, then):
        """Type into the dialog of a command that needs a word."""
        box = next(widget for widget in self.imagej.window(title) if widget.kind.endswith("TextField"))

        def typed():
            self.imagej.xdotool("search", "--sync", "--onlyvisible", "--name", f"^{title}$", "windowfocus")
            self.imagej.click(box)
            self.imagej.xdotool("key", "End", "shift+Home", "type", text)
            return text in [widget.text for widget in self.imagej.widgets(title)]

        wait_for(typed, "the typing")
        self.imagej.answer(title, "OK")
        self.focus()
        return self.until(then)

    def pixels(self, kind):
        """A pane as it is on the screen."""
        part = self.part(kind)
        box = (part.x, part.y, part.x + part.width, part.y + part.height)
        return np.array(ImageGrab.grab(box, xdisplay=self.imagej.environment["DISPLAY"]).convert("RGB"), int)

    def until(self, pattern):
        """Wait for the banner to say this, with nothing under way."""
        said = []

        def says():
            said[:] = [self.text("Banner")]
            return "Working" not in said[0] and re.search(pattern, said[0])

        try:
            return wait_for(says)
        except AssertionError:
            raise AssertionError(f"the banner says {said}, not {pattern!r}; {self.imagej.output}") from None

    def key(self, key, then):
        self.imagej.xdotool("key", key)
        return self.until(then)

    @property
    def position(self):
        """The frame, and the slice from 0, on show, once the view has come to rest."""
        found = wait_for(lambda: re.fullmatch(r"frame (\d+).*, slice (\d+)(, stroke.*\d)?", self.text("ImageView")))
        return int(found[1]), int(found[2]) - 1

    def go(self, t, z=None):
        """Step to a frame and a slice with the arrow keys."""
        for axis, goal, keys in ((0, t, ("Left", "Right")), (1, z, ("Up", "Down"))):
            if goal is not None and (steps := round(goal) - self.position[axis]):
                self.imagej.xdotool("key", "--repeat", abs(steps), keys[steps > 0])
                wait_for(lambda axis=axis, goal=goal: self.position[axis] == round(goal), f"{t}, {z}")
                self.until("")

    def on_screen(self, y, x):
        view = self.part("ImageView")
        macro = 'getDisplayedArea(x, y, w, h); return "" + x + " " + y + " " + d2s(getZoom(), 6);'
        left, top, zoom = map(float, self.imagej.run(macro).split())
        return round(view.x + (x + 0.5 - left) * zoom), round(view.y + (y + 0.5 - top) * zoom)

    def click(self, t, point, then):
        self.go(t, point[0])
        self.imagej.xdotool("mousemove", *self.on_screen(*point[1:]), "click", 1)
        return self.until(then)

    def drag(self, path, then):
        for count, point in enumerate(path, 1):
            self.imagej.xdotool("mousemove", *self.on_screen(*point), *["mousedown", 1] * (count == 1))
            # A busy Java joins moves of the mouse into one.
            wait_for(lambda count=count: self.text("ImageView").endswith(f"stroke of {count}"), "the stroke")
        self.imagej.xdotool("mouseup", 1)
        return self.until(then)
