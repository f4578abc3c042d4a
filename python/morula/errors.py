"""The one exception family for what a user can put right."""

from morula.mentions import mentions


class MorulaError(Exception):
    """A fault in the input or the settings. The message is one line: the file, the cause and the remedy."""

    @property
    def options(self) -> tuple[str, ...]:
        """The keywords of the options that the message names, such as `("voxel_size",)`."""
        return tuple(dict.fromkeys(mention.name for mention in mentions(str(self))))
