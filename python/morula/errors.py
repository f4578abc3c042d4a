"""The one exception family for what a user can put right."""


class MorulaError(Exception):
    """A fault in the input or the settings. The message is one line: the file, the cause and the remedy."""
