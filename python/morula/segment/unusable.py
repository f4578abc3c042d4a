"""The fault of one frame, raised where its file is not known."""

from morula.errors import MorulaError


class UnusableFrame(MorulaError):
    """The message is the cause and the remedy; the caller puts the frame's file before it."""
