"""jinja2's sandbox, which keeps a template from the machine, with bounds on its time and memory."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sized
from itertools import count
from typing import Any

import jinja2
from jinja2 import meta, nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace

from maze_explorer.errors import DataError

MAX_CHARACTERS, MAX_STEPS = 2_000_000, 1_000_000
_MAX_BITS = 4096
_FILE, _STEPS = "<template>", "steps taken"
"""No template can spell the second."""
_TOO_LONG = f"it makes more than {MAX_CHARACTERS:,} characters"


def _bounded(value: Any) -> Any:
    if isinstance(value, Sized) and not isinstance(value, jinja2.Undefined) and len(value) > MAX_CHARACTERS:
        raise OverflowError(_TOO_LONG)
    return value


def _step(context: Context) -> None:
    if next(context[_STEPS]) > MAX_STEPS:
        raise OverflowError(f"it takes more than {MAX_STEPS:,} steps; look for a loop that runs away")


@jinja2.pass_context
def _counted(context: Context, items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        _step(context)
        yield item


class _Namespace(Namespace):
    """Only through one of these can a value grow from one round of a loop to the next."""

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, _bounded(value))


class _Environment(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**"))

    def call(self, context: Context, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        _step(context)
        return super().call(context, function, *map(_bounded, arguments), **keywords)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if isinstance(left, int) and isinstance(right, int):
            if left.bit_length() * (right if operator == "**" else 1) > _MAX_BITS:
                raise OverflowError("it makes too large a number")
        elif any(
            isinstance(part, Sized) and isinstance(times, int) and len(part) * times > MAX_CHARACTERS
            for part, times in ((left, right), (right, left))
        ):
            raise OverflowError(_TOO_LONG)
        return super().call_binop(context, operator, left, right)

    def concat(self, pieces: Iterable[str]) -> str:
        kept, size = [], 0
        for piece in pieces:
            kept.append(piece)
            if (size := size + len(piece)) > MAX_CHARACTERS:
                if isinstance(pieces, Generator):  # Raised within the template, it has a line.
                    pieces.throw(OverflowError(_TOO_LONG))
                raise OverflowError(_TOO_LONG)
        return "".join(kept)


_ENVIRONMENT = _Environment(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_ENVIRONMENT.filters[_STEPS] = _counted
_ENVIRONMENT.globals["namespace"] = _Namespace
# A prompt that changes by chance could not be resumed, or sent again.
del _ENVIRONMENT.globals["lipsum"], _ENVIRONMENT.filters["random"]


class Compiled:
    """Any fault is a DataError with `name` and the line."""

    def __init__(self, text: str, name: str) -> None:
        self._name = name
        try:
            tree = _ENVIRONMENT.parse(text)
            for other in tree.find_all((nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)):
                raise DataError(name, "a template may not read another file", other.lineno)
            names = list(tree.find_all(nodes.Name))
            wanted = meta.find_undeclared_variables(tree) - {
                each.name for each in names if each.ctx != "load"
            }
            self._lines = {each.name: each.lineno for each in reversed(names) if each.name in wanted}
            self.fields = frozenset(wanted)
            for loop in list(tree.find_all(nodes.For)):
                loop.iter = nodes.Filter(loop.iter, _STEPS, [], [], None, None, lineno=loop.lineno)
            self._template = _ENVIRONMENT.from_string(tree.set_environment(_ENVIRONMENT))  # type: ignore[arg-type]
        except jinja2.TemplateSyntaxError as error:
            raise DataError(name, f"syntax error: {error.message}", error.lineno) from None
        except (RecursionError, SyntaxError):
            raise DataError(name, "it is nested too deeply") from None

    def render(self, fields: Mapping[str, Any]) -> str:
        # Also in a branch that this row does not take, since a later row may.
        for unknown in sorted(self._lines.keys() - fields.keys(), key=self._lines.__getitem__):
            problem = f"unknown field {unknown!r}. With show set to {fields['show']}, a prompt has "
            problem += ", ".join(fields)
            raise DataError(self._name, problem, self._lines[unknown])
        try:
            text = self._template.render({**fields, _STEPS: count()})
            text.encode()
        except Exception as error:
            raise DataError(self._name, _cause(error), _line_of(error)) from None
        if not text.strip():
            raise DataError(self._name, "it makes an empty prompt")
        return text


def _cause(error: Exception) -> str:
    if isinstance(error, jinja2.exceptions.SecurityError):
        return f"the sandbox forbids this: {error}"
    if isinstance(error, RecursionError):
        return "it calls itself without end"
    return _TOO_LONG if isinstance(error, MemoryError) else str(error)[:300].rstrip(".")


def _line_of(error: Exception) -> int | None:
    line, trace = None, error.__traceback__
    while trace:
        line = trace.tb_lineno if trace.tb_frame.f_code.co_filename == _FILE else line
        trace = trace.tb_next
    return line
