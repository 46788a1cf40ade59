"""The workspace in a page's address. Plain names belong to the tab on show, and `exits.tier` to another."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from maze_explorer.errors import MazeExplorerError
from maze_explorer.ui.fields import from_text, to_text
from maze_explorer.ui.workspace import TABS, Workspace

# `theme` is the page's light or dark, as Panel has it.
_ALIASES = {"theme": "picture_theme", "index": "example"}
_NOT_OURS = ("theme", "tab", "bokeh-", "utm_", "_")


def query_for(workspace: Workspace) -> str:
    """Only what differs from the defaults."""
    pairs = [("tab", workspace.tab)] if {workspace.tab, workspace.first_tab} != {TABS[0]} else []
    for tab in sorted(TABS, key=lambda tab: tab != workspace.tab):
        prefix = "" if tab == workspace.tab else f"{tab}."
        pairs += [(prefix + name, text) for name, text in _pairs(getattr(workspace, tab))]
    # On the other tabs it only follows the tab.
    pairs = [pair for pair in pairs if pair[0] != "inspect.against"]
    pairs += [("theme", "dark")] * workspace.dark
    return f"?{urlencode(pairs, safe=',/')}" if pairs else ""


def _pairs(state: Any) -> Iterator[tuple[str, str]]:
    if link := getattr(state, "_dataset_link", ""):
        yield "dataset", link
    for link in dict.fromkeys(loaded.link for loaded in getattr(state, "_loaded", ()) if loaded.link):
        yield "run", link
    for name in state._linked:
        if _is_set(state, name):
            yield _ALIASES.get(name, name), to_text(getattr(state, name))


def _is_set(state: Any, name: str) -> bool:
    return bool(getattr(state, name) != state.param[name].default)


def apply_query(workspace: Workspace, query: Mapping[str, Sequence[str]]) -> None:
    """Each value stands alone: a bad one keeps its default and leaves a notice."""
    notices = []
    workspace.first_tab = workspace.tab
    try:
        workspace.tab = from_text(workspace.param.tab, query.get("tab", [workspace.tab])[-1])
    except MazeExplorerError as error:
        notices.append(_ignored(error))
    values: dict[str, dict[str, Any]] = {tab: {} for tab in TABS}
    runs: list[str] = []
    for key, texts in query.items():
        prefix, _, name = key.rpartition(".")
        tab = prefix or workspace.tab
        try:
            if name == "run":
                runs += texts
            elif name == "dataset":
                workspace.open_dataset(workspace.access.open_dataset(texts[-1]), texts[-1], texts[-1])
            elif not key.startswith(_NOT_OURS):
                parameter = _parameter(workspace, tab, name)
                values[tab][parameter.name] = from_text(parameter, texts[-1])
        except MazeExplorerError as error:
            notices.append(_ignored(error))
    for tab in TABS:
        getattr(workspace, tab).param.update(**values[tab])
    for state in (workspace.planning, workspace.exits):
        notices += _drop_clashes(state)
    if runs:
        workspace.inspect._pending = runs, values["inspect"]
    workspace.current.notices = notices[:5]


def _parameter(workspace: Workspace, tab: str, name: str) -> Any:
    linked = getattr(workspace, tab)._linked if tab in TABS else ()
    names = {_ALIASES.get(each, each): each for each in linked} | {each: each for each in linked}
    if name.replace("-", "_") not in names:
        raise MazeExplorerError(f"{name[:60]}: the {tab[:60]} tab has no such setting")
    return getattr(workspace, tab).param[names[name.replace("-", "_")]]


def _drop_clashes(state: Any) -> Iterator[str]:
    """Values that are fine alone can contradict each other, or point past the end of a split."""
    while True:
        try:
            state.settings  # noqa: B018 - building them is the check
            if state.index:
                state._checked_index()
        except MazeExplorerError as error:
            named = re.findall(r"\w+", re.sub("^example", "index", str(error)))
            name = next((name for name in named if name in state._linked and _is_set(state, name)), None)
            if name is None:
                return
            setattr(state, name, state.param[name].default)
            yield _ignored(error)
        else:
            return


def _ignored(error: Exception) -> str:
    return f"Part of the link was ignored. {str(error)[:300]}"
