"""Chromium, driven by Playwright."""

import base64
import io
import shutil
from contextlib import contextmanager

import numpy as np
from PIL import Image

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
CHROMIUM = shutil.which("chromium")


def picture_of(address):
    """The pixels of a data address."""
    return np.array(Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))))


@contextmanager
def browser_page():
    """A blank page, and a list that collects its errors and its requests for anything but itself."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS) as browser:
        page, faults = browser.new_page(viewport={"width": 1280, "height": 1000}), []
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on(
            "request", lambda sent: sent.url.startswith("data:") or sent.is_navigation_request() or faults.append(sent)
        )
        yield page, faults
