"""Controls for the parameters of a tab's state, and the actions that they send."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from maze_explorer.drawing.elements import Actions, Node
from maze_explorer.errors import SettingsError
from maze_explorer.ui.framework import controls
from maze_explorer.ui.framework.parameters import from_text, label_of, to_text
from maze_explorer.ui.framework.state import TabState
from maze_explorer.validation import one_of


class _Refused(NamedTuple):
    text: str
    problem: str


class Form:
    """Text that is no value stays in its field, with the reason, until the parameter is set."""

    def __init__(self, state: TabState) -> None:
        self._state = state
        self._refused: dict[str, _Refused] = {}
        self._unfolded: set[str] = set()
        self.actions: Actions = {
            "set": self._enter,
            "fold": lambda title: self.set_open(title, title not in self._unfolded),
            "move": state.move,
            "layer": state.toggle_layer,
            "dismiss": lambda: setattr(state, "notices", []),
        }
        state.param.watch(
            lambda *events: self.forget(*(event.name for event in events)),
            list(state.LINKED),
            onlychanged=False,
        )

    def _enter(self, name: str, text: str) -> None:
        one_of("parameter", name, self._state.LINKED)
        try:
            setattr(self._state, name, from_text(self._state.param[name], text))
        except SettingsError as error:
            self._refused[name] = _Refused(text, error.problem)

    def forget(self, *names: str) -> None:
        for name in names:
            self._refused.pop(name, None)

    def check(self) -> None:
        """Raises the problem of a field that shows one."""
        for name, refused in self._refused.items():
            raise SettingsError("example" if name == "index" else name, refused.problem)

    def _text(self, name: str) -> str:
        return to_text(self._state.stored(name))

    def field(self, name: str, label: str = "", placeholder: str = "", *, disabled: bool = False) -> Node:
        text, problem = self._refused.get(name) or (self._text(name), "")
        return controls.text_field(
            label or label_of(name),
            text,
            ["set", name],
            placeholder=placeholder,
            problem=problem[:1].upper() + problem[1:],
            disabled=disabled,
        )

    def segments(
        self, name: str, label: str, *, titled: bool = True, among: Sequence[str] = (), action: str = ""
    ) -> Node:
        options = {value: value.capitalize() for value in among or self._state.param[name].objects}
        change = [action] if action else ["set", name]
        return controls.segments(label, options, self._text(name), change, titled=titled)

    def dropdown(
        self, name: str, label: str = "", *, unset: str = "any", texts: Mapping[Any, str] | None = None
    ) -> Node:
        """`texts` gives the values to offer, where they are not the parameter's own, and a text for each."""
        texts = texts or {each: (each or unset).replace("_", " ") for each in self._state.param[name].objects}
        options = {to_text(value): text for value, text in texts.items()}
        return controls.dropdown(label or label_of(name), options, self._text(name), ["set", name])

    def checkbox(self, name: str, label: str) -> Node:
        return controls.checkbox(label, self._state.stored(name), ["set", name])

    def fold(self, title: str, build: Callable[[], Sequence[Node]], summary: str = "") -> Node:
        return controls.fold(title, build() if title in self._unfolded else None, ["fold", title], summary)

    def is_open(self, title: str) -> bool:
        return title in self._unfolded

    def set_open(self, title: str, is_open: bool) -> None:
        self._unfolded.add(title) if is_open else self._unfolded.discard(title)
