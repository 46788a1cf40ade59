"""The three small browser components that Panel has no widget for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import orjson
import param
from panel.custom import JSComponent

_STATIC = Path(__file__).parents[1] / "static"
_STYLE = (_STATIC / "markup.css").read_text("utf-8")

Node = list[Any] | str | None
"""An element from `tag`, plain text, or nothing."""


def tag(name: str, *children: Node, action: Sequence[Any] = (), **attributes: object) -> list[Any]:
    """An element such as `tag("p.muted", "text")`. A click on it calls `action`: a name, then arguments."""
    element, *classes = name.split(".")
    given = {
        key.replace("_", "-"): _attribute(value) for key, value in attributes.items() if value is not None
    }
    if classes:
        given["class"] = " ".join(classes)
    if action:
        given["data-action"] = orjson.dumps(action).decode()
    return [element, given, *_present(children)]


def _attribute(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _present(nodes: Iterable[Node]) -> list[Node]:
    # A file name can hold a lone surrogate, which JSON cannot.
    return [
        node.encode(errors="replace").decode() if isinstance(node, str) else node for node in nodes if node
    ]


class Markup(JSComponent):
    """Elements built with `tag`. Unlike in an HTML pane, text stays text, and clicks reach Python."""

    tree = param.String("[]")

    _esm = (_STATIC / "markup.js").read_text("utf-8")
    _stylesheets: ClassVar = [_STYLE]

    def __init__(
        self, *nodes: Node, actions: Mapping[str, Callable[..., object]] | None = None, **params: Any
    ) -> None:
        super().__init__(**{"sizing_mode": "stretch_width", "margin": 0, **params})
        self._actions = actions or {}
        self.show_nodes(*nodes)

    def show_nodes(self, *nodes: Node) -> None:
        self.tree = orjson.dumps(_present(nodes)).decode()

    def _handle_msg(self, data: Any) -> None:
        name, *arguments = orjson.loads(data)
        self._actions[name](*arguments)


class Stepper(JSComponent):
    """A slider that plays the walk on a canvas, and a strip of its tokens. A `step` of -1 shows all of it."""

    step = param.Integer(-1)
    walk = param.String('{"tokens": []}')
    source_ids = param.List(item_type=str)

    _esm = (_STATIC / "stepper.js").read_text("utf-8")
    _stylesheets: ClassVar = [_STYLE]

    def load(
        self,
        tokens: Sequence[object],
        roles: Mapping[int, tuple[str, str]] | None = None,
        tail: Sequence[str] = (),
    ) -> None:
        """`roles` gives a step's CSS class and a few words on it. Without it there is no strip."""
        walk = {"tokens": tokens, "roles": roles, "tail": tail}
        self.walk = orjson.dumps(walk, option=orjson.OPT_NON_STR_KEYS).decode()


class Window(JSComponent):
    """Reports the arrow keys and, if the explorer owns the page, keeps `query` in its address."""

    query = param.String("")
    owns_page = param.Boolean(False)

    _esm = (_STATIC / "window.js").read_text("utf-8")

    def __init__(self, on_arrow: Callable[[int], None], **params: Any) -> None:
        super().__init__(width=0, height=0, margin=0, **params)
        self._on_arrow = on_arrow

    def _handle_msg(self, data: Any) -> None:
        self._on_arrow(1 if data > 0 else -1)
