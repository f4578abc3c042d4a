"""How the public functions take what a user gives them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from morula.errors import MorulaError
from morula.mentions import option

Paths = str | Path | Sequence[str | Path]
"""One, or several."""
Options = TypeVar("Options", bound=BaseModel)


def paths(given: Paths | None) -> list[Path]:
    """Always a list."""
    return [Path(given)] if isinstance(given, str | Path) else [Path(each) for each in given or ()]


def checked_options(kind: type[Options], **given: object) -> Options:
    """Refuse a value that cannot be meant. The fields of `kind` are named as the command's options."""
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        given_as = option(str(first["loc"][-1]), first["input"])
        raise MorulaError(f"{given_as} is not possible. {first['msg']}.") from error


def read_start_times(pairs: Sequence[str]) -> dict[str, float]:
    """Hours by embryo, from texts such as `wt*=68.5`. A decimal comma is as good as a point."""
    found: dict[str, float] = {}
    for pair in pairs:
        name, _, hours = (part.strip() for part in pair.rpartition("="))
        if not name or not re.fullmatch(r"-?[0-9]*[.,]?[0-9]+", hours):
            raise MorulaError(
                f"{pair} in {option('start_times')} is not understood. Write it as EMBRYO=HOURS, such as wt1=68.5."
            )
        if found.setdefault(name, time := float(hours.replace(",", "."))) != time:
            raise MorulaError(f"{name} has two start times, {found[name]:g} and {time:g}. Give it one.")
    return found
