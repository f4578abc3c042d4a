"""A dialog's description as the plugin reads it, and the way back from its fields to a function's arguments."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, get_args

from morula.commands import DIALOGS, SUBMENUS
from morula.commands.description import Keywords, Option
from morula.commands.dialog import Dialog, Field, FieldRows
from morula.errors import MorulaError

AS_BEFORE = "as before"
"""The choice that gives an option no value, so that a results folder keeps its own."""


def plugin_files() -> dict[str, bytes]:
    """Return the menu and the dialogs as files for the jar. `morula.menu.Form` in Java reads the second."""
    menu = [
        f"{'>'.join(filter(None, ['Plugins>Morula', SUBMENUS.get(dialog.workflow)]))}, "
        f'"{dialog.title}...", {dialog.plugin}("{dialog.title}")\n'
        for dialog in DIALOGS
        if dialog.plugin
    ]
    forms = {
        dialog.title: {
            "manual": dialog.manual,
            "workflow": dialog.workflow,
            "then": dialog.then,
            "fields": boxes(dialog),
        }
        for dialog in DIALOGS
    }
    return {"plugins.config": "".join(menu).encode(), "morula/dialogs.json": json.dumps(forms).encode()}


def boxes(dialog: Dialog) -> list[dict[str, Any]]:
    """Return each text box, list and tick box of a dialog, with the heading above it."""
    keys = {field.option.name: _key(field) for field in dialog.fields if isinstance(field, Field)}
    found, heading = [], None
    for part in dialog.layout:
        if isinstance(part, str):
            heading = part
            continue
        for field in _single_fields(part):
            found.append(_box(field) | {"heading": heading, "leader": field.of and keys[field.of.name]})
            heading = None
    return found


def keywords(dialog: Dialog, values: Mapping[str, Any], *, is_macro: bool) -> Keywords:
    """Return the options' values, from the boxes' values by their keys."""
    given: Keywords = {}
    for part in dialog.fields:
        found = [_value(field, values.get(_key(field)), is_macro) for field in _single_fields(part)]
        if isinstance(part, FieldRows):
            width = len(part.fields)
            given[part.option.name] = part.parse([found[at : at + width] for at in range(0, len(found), width)])
        elif part.option.parts:
            given[part.option.name] = _whole_tuple(part.option, found)
        else:
            (given[part.option.name],) = found
    return given


def _single_fields(part: Field | FieldRows) -> Iterator[Field]:
    """Yield a field for each box: rows are numbered, and a tuple has a box for each of its parts."""
    if isinstance(part, FieldRows):
        for number in range(1, part.count + 1):
            for field in part.fields:
                label = field.option.label or f"{part.option.label} {number}"
                option = field.option.but(label=label, hint=field.option.hint if number == 1 else "")
                yield replace(field, option=option, key=f"{_key(field)}{number}")
    elif parts := part.option.parts:
        first, *_, last = parts
        for key, label in parts.items():
            option = part.option.but(kind=float, label=label)
            option = option if key == last else option.but(unit=None, hint="")
            yield replace(part, option=option, key=key, same_row=key != first)
    else:
        yield part


def _key(field: Field) -> str:
    return field.key or field.option.name


def _box(field: Field) -> dict[str, Any]:
    option = field.option
    return {
        "key": _key(field),
        "kind": _box_kind(option).upper(),
        "label": option.label,
        "hint": " ".join(filter(None, [option.unit and option.unit.symbol, option.hint])),
        "choices": list(_choices(option)),
        "required": option.required,
        "same_row": field.same_row,
        "suffix": field.suffix,
        "remembered": field.remembered,
        "proposal": field.proposal,
        "button": field.button or None,
    }


def _box_kind(option: Option) -> str:
    """Return one of the kinds of `morula.menu.Field` in Java."""
    if _choices(option):
        return "choice"
    if option.kind is bool:
        return "flag"
    return option.picks or ("number" if _one_kind(option) in (int, float) else "text")


def _one_kind(option: Option) -> Any:
    """Return the type of a box's value. A box takes one value of a repeated option."""
    return get_args(option.kind)[0] if option.is_repeated else option.kind


def _choices(option: Option) -> dict[str, Any]:
    """Return the values that a list offers, by their words. It is empty for any other kind of box."""
    if option.kind is bool and option.default is None:
        return {AS_BEFORE: None, "yes": True, "no": False}
    words = {word: word for word in get_args(option.kind) if isinstance(word, str)}
    return {AS_BEFORE: None} | words if words and not option.required else words


def _value(field: Field, shown: Any, is_macro: bool) -> Any:
    option = field.option
    if choices := _choices(option):
        return option.read(choices[shown])
    if option.kind is bool:
        return shown != option.default
    if shown is None:
        return option.default if is_macro or field.emptied is None else field.emptied
    if _one_kind(option) is int:
        if shown % 1:
            raise MorulaError(f'"{option.label}" is {shown}. Give a whole number.')
        shown = int(shown)
    return option.read([shown] if option.is_repeated else shown)


def _whole_tuple(option: Option, parts: list[Any]) -> tuple[Any, ...] | None:
    if 0 < parts.count(None) < len(parts):
        raise MorulaError(f'"{option.label}" is not complete. Fill in all of its {len(parts)} fields, or none.')
    return None if None in parts else tuple(parts)
