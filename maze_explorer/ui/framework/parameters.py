"""A parameter's value as text and back, for the address bar and for typed fields."""

import re
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import param

from maze_explorer.errors import SettingsError
from maze_explorer.maze.grid import Maze
from maze_explorer.validation import one_of, real_number, whole_number

_WHOLE = re.compile(r"[+-]?(\d{1,3}([ ,_]\d{3}){1,9}|\d{1,30})", re.ASCII)
_REAL = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)


class Read(param.Parameter):
    """An optional value that `read(name, value)` checks, and also makes from its text."""

    __slots__ = ["read"]

    def __init__(self, read: Callable[[str, Any], Any]) -> None:
        super().__init__(None)
        self.read = read

    def __set__(self, owner: Any, value: Any) -> None:
        super().__set__(owner, None if value is None else self.read(str(self.name), value))


def to_text(value: object) -> str:
    if isinstance(value, Maze):
        return value.code
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def from_text(parameter: Any, text: str) -> Any:
    """The value that `text` means for `parameter`, or a SettingsError that says what would work."""
    name, text, bounds = parameter.name, text.strip(), getattr(parameter, "bounds", ())
    if not text and parameter.allow_None:
        return None
    if isinstance(parameter, Read):
        return parameter.read(name, text)
    if isinstance(parameter, param.Integer):
        return whole_number(name, _whole(text), *bounds)
    if isinstance(parameter, param.Number):
        number = float(text.replace(",", ".")) if _REAL.fullmatch(text) else text
        return real_number(name, number, *bounds)
    if isinstance(parameter, param.Boolean):
        return one_of(name, text.lower(), ("true", "false")) == "true"
    if isinstance(parameter, param.ListSelector):
        return [one_of(name, item, parameter.objects) for item in re.findall(r"[^\s,]+", text)]
    if isinstance(parameter, param.Selector):
        return one_of(name, text.lower(), [choice for choice in parameter.objects if choice])
    if isinstance(parameter, param.List) and parameter.item_type is int:
        cells = [_whole(item) for item in re.findall(r"[^\s,;\[\]]+", text)]
        if not all(isinstance(cell, int) for cell in cells):
            raise SettingsError(name, f"use cell numbers with commas between them, not {text!r}")
        return cells
    if isinstance(parameter, param.List):
        return text.split(",") if text else []
    return text


def link_name(name: str) -> str:
    """A parameter's name in a link, where `theme` is the page's light or dark."""
    return {"theme": "picture_theme", "index": "example"}.get(name, name)


def label_of(setting: str) -> str:
    """A setting's name as the page shows it."""
    is_size = setting.startswith("num_")
    return (f"{setting.removeprefix('num_')} rows" if is_size else setting.replace("_", " ")).capitalize()


def expected(parameter: Any) -> str:
    """What a parameter takes, in words."""
    if isinstance(parameter, param.Selector):
        choices = ", ".join(map(str, parameter.objects))
        return f"{'a list from' if isinstance(parameter, param.ListSelector) else 'one of'} {choices}"
    if isinstance(parameter, param.Number) and parameter.bounds:
        kind = "a whole number" if isinstance(parameter, param.Integer) else "a number"
        return f"{kind} from {parameter.bounds[0]:,} to {parameter.bounds[1]:,}"
    return f"a {type(parameter).__name__.lower()}"


def _whole(text: str) -> int | str:
    return int(re.sub("[ ,_]", "", text)) if _WHOLE.fullmatch(text) else text


def setting_names(settings_type: Any) -> list[str]:
    return [field.name for field in fields(settings_type)]


def changed_settings(settings: Any) -> list[tuple[str, Any]]:
    """Those that differ from their defaults."""
    values = ((field, getattr(settings, field.name)) for field in fields(settings))
    return [(field.name, value) for field, value in values if value != field.default]


def add_settings(
    state_type: Any, settings_type: Any, choices: Any, whole: Any, real: Any, readers: Any = ()
) -> None:
    """Give a state one parameter for each setting, so that defaults and ranges are stated once."""
    for field in fields(settings_type):
        default: Any = field.default
        name, optional = field.name, default is None
        parameter: param.Parameter
        if name in choices:
            parameter = param.Selector(default=default, objects=[None] * optional + list(choices[name]))
            parameter.allow_None = optional
        elif name in whole:
            parameter = param.Integer(default, bounds=whole[name], allow_None=optional)
        elif name in real:
            parameter = param.Number(default, bounds=real[name], allow_None=optional)
        elif name in readers:
            parameter = Read(readers[name])
        else:
            parameter = param.Boolean(bool(default))
        state_type.param.add_parameter(name, parameter)
