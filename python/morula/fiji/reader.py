"""Fiji's Java without a window, as a process that reads files for `morula.images.fiji`."""

import subprocess
import sys

from morula.errors import MorulaError
from morula.fiji.installation import find_fiji
from morula.fiji.java import java_command
from morula.images.fiji.pipe import Message, send

NO_FIJI = "Run `morula fiji install FIJI_DIR`, so that its Bio-Formats can try; or export the movie as OME-TIFF."


def main() -> None:
    """Hand this process's pipes to Java, or send the reason why there is none."""
    try:
        if not (fiji := find_fiji()):
            raise MorulaError(NO_FIJI)
        subprocess.run(java_command(fiji, "morula.images.Images"), stdin=sys.stdin, stdout=sys.stdout, check=False)
    except MorulaError as error:
        send(sys.stdout.buffer, Message({"error": str(error)}))


if __name__ == "__main__":
    main()
