"""The JSON files in which a folder says what made it."""

import json
from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import BaseModel, Field, ValidationError

from morula import __version__
from morula.atomic import write_text
from morula.errors import MorulaError

FORMAT_VERSION = 1
"""The format of all records. It rises when an older Morula would misread a folder."""

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Record(BaseModel):
    """A kind of record adds its own fields, and the name of its `FILE`."""

    FILE: ClassVar[str]

    format_version: int = FORMAT_VERSION
    morula_version: str = __version__

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """Return the folder's record of this kind, or None where it has none."""
        if not (path := folder / cls.FILE).is_file():
            return None
        remedy = "Restore it from a backup, or make the folder anew."
        try:
            content = json.loads(path.read_bytes())
            # A newer format need not fit these fields, so its version is looked at first.
            if content.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
                raise MorulaError(f"{path} was written by a newer Morula. Upgrade Morula to open it.")
            return cls.model_validate(content)
        except ValidationError as error:
            first = error.errors()[0]
            fault = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
            raise MorulaError(f"{path} is damaged, or another command's: {fault}. {remedy}") from error
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise MorulaError(f"{path} is damaged, or not Morula's. {remedy}") from error

    def write(self, folder: Path) -> None:
        """Replace the folder's record, if it has changed."""
        self.morula_version = __version__
        path, text = folder / self.FILE, self.model_dump_json(indent=2) + "\n"
        if not path.is_file() or path.read_bytes() != text.encode():
            write_text(path, text)
