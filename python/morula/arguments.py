"""How the public functions take what a user gives them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from morula.errors import MorulaError
from morula.mentions import option

Paths = str | Path | Sequence[str | Path]
"""One path, or several."""
Options = TypeVar("Options", bound=BaseModel)


def paths(given: Paths | None) -> list[Path]:
    """Return the paths as a list."""
    return [Path(given)] if isinstance(given, str | Path) else [Path(each) for each in given or ()]


def checked_options(kind: type[Options], **given: object) -> Options:
    """Refuse a value that cannot be meant. The fields of `kind` are named as the command's options."""
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        given_as = option(str(first["loc"][-1]), first["input"])
        raise MorulaError(f"{given_as} is not possible. {first['msg']}.") from error
