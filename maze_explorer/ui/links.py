"""The workspace in a page's address. Plain names belong to the tab on show, and `exits.tier` to another."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlencode

from maze_explorer.errors import MazeExplorerError
from maze_explorer.ui.framework.parameters import from_text, link_name, to_text
from maze_explorer.ui.inspect.loading.loader import Load, Loader
from maze_explorer.ui.inspect.loading.run_links import (
    OF_A_RUN,
    LinkedRun,
    Pair,
    RunLinks,
    linked_runs,
    run_pairs,
)
from maze_explorer.ui.inspect.runs.loaded_run import READING, LoadedRun
from maze_explorer.ui.inspect.state import OF_THE_RUN
from maze_explorer.ui.planning.views.own_maze import LONGEST_IN_A_LINK
from maze_explorer.ui.shared.reference import Reference
from maze_explorer.ui.shared.state import TaskState
from maze_explorer.ui.workspace import TABS, Workspace

Query = Mapping[str, Sequence[str]]

_NOT_OURS = ("theme", "tab", "bokeh-", "utm_", "_")
_OF_THE_DATASET = ("split", "index", "subgoals", "step", "answer")
_LONGEST_EDIT = 2000
_MOST_NOTICES = 5


class Link:
    """A link says how a view differs from the one that the page starts with."""

    def __init__(self, workspace: Workspace, loader: Loader) -> None:
        self._workspace, self._loader, inspect = workspace, loader, workspace.inspect
        # The page starts with these again, so a name is enough for those that have no path.
        for state in workspace.tasks.values():
            if opened := state.opened:
                state.open(_named(opened))
        view = {name: inspect.stored(name) for name in inspect.LINKED}
        inspect.loaded = [_with_links(loaded) for loaded in inspect.loaded]
        inspect.param.update(**view)
        self._first_tab, self._first_runs = workspace.tab, list(inspect.loaded)
        self._first_awaited = list(inspect.awaited)
        self._first_datasets = {tab: state.opened for tab, state in workspace.tasks.items()}
        self._first_values = {
            tab: {name: state.stored(name) for name in state.LINKED}
            for tab, state in workspace.states.items()
        }
        references = [*self._first_datasets.values(), *(each.reference for each in self._first_runs)]
        self._datasets = {each.link: each for each in references if each and each.link}
        self._asked: list[tuple[Load, LinkedRun]] = []
        self._loading: list[Pair] | None = None
        """The Inspect tab's part of the link, which stands until its runs are scored."""

    def query(self) -> str:
        workspace = self._workspace
        pairs = [("tab", workspace.tab)] if {workspace.tab, self._first_tab} != {TABS[0]} else []
        for tab in sorted(TABS, key=lambda tab: tab != workspace.tab):
            prefix = "" if tab == workspace.tab else f"{tab}."
            own = self._inspect_pairs() if tab == "inspect" else self._task_pairs(workspace.tasks[tab])
            pairs += [(name if name.startswith("run") else prefix + name, text) for name, text in own]
        # On the other tabs it only follows the tab.
        pairs = [pair for pair in pairs if pair[0] != "inspect.against" or self._loading]
        pairs += [("theme", "dark")] * workspace.dark
        return f"?{urlencode(pairs, safe=',/:', errors='replace')}" if pairs else ""

    def _changed(self, tab: str) -> dict[str, str]:
        state, first = self._workspace.states[tab], self._first_values[tab]
        return {
            name: to_text(value)
            for name in state.LINKED
            if (value := state.stored(name)) != state.param[name].default or value != first[name]
        }

    def _task_pairs(self, state: TaskState) -> Iterator[Pair]:
        opened, values = state.opened, self._changed(state.TASK)
        if (opened and opened.link) or self._first_datasets[state.TASK]:
            yield "dataset", opened.link if opened else ""
        if opened and not opened.link:
            yield "lacks", f"the uploaded dataset {opened.name}"
            values = {name: text for name, text in values.items() if name not in _OF_THE_DATASET}
        if len(values.get("own_maze", "")) > LONGEST_IN_A_LINK:
            yield "lacks", "your own maze, which is too large for it"
            values = {
                name: text for name, text in values.items() if name not in ("own_maze", *_OF_THE_DATASET)
            }
        yield from ((link_name(name), text) for name, text in values.items())

    def _inspect_pairs(self) -> Iterator[Pair]:
        if self._loading is not None:
            yield from self._loading
            return
        state, values = self._workspace.inspect, self._changed("inspect")
        listed = state.listed
        if self._first_runs:
            yield "runs", str(len(listed))
        # A refused run stays for as long as its message does, so that a reload tries it again.
        refused = [
            run for load, run in self._asked if any(each.load is load for each in self._loader.refusals)
        ]
        awaited = (
            LinkedRun(each.link, each.options) for each in state.awaited if each not in self._first_awaited
        )
        runs = [*map(LinkedRun.of, listed), *refused, *awaited]
        yield from run_pairs(runs)
        # Opening a dataset or a run sets these, so their defaults do not go without saying.
        if state.loaded or any(each.opened for each in self._workspace.tasks.values()):
            values["against"] = state.against
        values = {name: text for name, text in values.items() if name not in ("selected", "baseline")}
        if len(runs) > 1:
            places: dict[object, int] = {each.run: place for place, each in enumerate(listed)}
            shown, baseline = state.run if listed else None, state.chosen_baseline
            values |= {"selected": str(places.get(shown, 0)), "baseline": to_text(places.get(baseline))}
        if state.edit is not None and not 0 < len(state.edit.strip()) <= _LONGEST_EDIT:
            del values["edit"]
            yield "lacks", "the edited sequence"
        yield from values.items()

    def apply(self, query: Query) -> None:
        """Each value stands alone: a bad one keeps its default and leaves a notice."""
        workspace = self._workspace
        notices: list[str] = []
        lost = ""
        values: dict[str, dict[str, Any]] = {tab: {} for tab in TABS}
        runs: dict[str, list[str]] = defaultdict(list)
        try:
            workspace.tab = from_text(workspace.param.tab, query.get("tab", [workspace.tab])[-1])
        except MazeExplorerError as error:
            notices.append(_ignored(error))
        for key, texts in query.items():
            prefix, _, name = key.rpartition(".")
            tab = prefix or workspace.tab
            try:
                if OF_A_RUN.fullmatch(key) or name in ("run", "runs"):
                    runs[key if OF_A_RUN.fullmatch(key) else name] += texts
                elif name == "dataset":
                    self._apply_dataset(tab, texts[-1])
                elif name == "lacks":
                    notices.append(f"This link lacks {texts[-1][:200]}, so it shows another view.")
                elif not key.startswith(_NOT_OURS):
                    parameter = self._parameter(tab, name)
                    values[tab][parameter.name] = from_text(parameter, texts[-1])
            except MazeExplorerError as error:
                notices.append(_ignored(error))
                lost = texts[-1] if name == "dataset" else lost
        for tab, state in workspace.tasks.items():
            state.param.update(**values[tab])
            notices += _drop_clashes(state)
        self._apply_runs(runs, values["inspect"], lost)
        workspace.current.notices = [*workspace.current.notices, *notices][:_MOST_NOTICES]

    def _apply_dataset(self, tab: str, link: str) -> None:
        if link:
            self._workspace.open_dataset(self._open_dataset(link))
        else:
            self._workspace.tasks.get(tab, self._workspace.task).close()

    def _open_dataset(self, link: str) -> Reference:
        if link not in self._datasets:
            self._datasets[link] = Reference(self._workspace.access.open_dataset(link), link, link)
        return self._datasets[link]

    def _parameter(self, tab: str, name: str) -> Any:
        linked = self._workspace.states[tab].LINKED if tab in TABS else ()
        names = {link_name(each): each for each in linked} | {each: each for each in linked}
        if name.replace("-", "_") not in names:
            raise MazeExplorerError(f"{name[:60]}: the {tab[:60]} tab has no such setting")
        return self._workspace.states[tab].param[names[name.replace("-", "_")]]

    def _apply_runs(self, runs: Query, values: Mapping[str, Any], lost_dataset: str) -> None:
        """With `runs`, the link lists every run. Without it, they follow those that the page starts with."""
        state = self._workspace.inspect
        if "against" in values:
            state.choose_task(values["against"])
        if "runs" in runs:
            state.param.update(loaded=[], selected=0, baseline=None)
        if "run" not in runs:
            state.param.update(**values)
            return
        state.param.update(**{name: values[name] for name in READING if name in values})
        # Runs that count on a dataset which did not open must not fall back to the settings.
        fallback = {"dataset": lost_dataset, **state.options} if lost_dataset else {}
        listed = [LinkedRun(link, recipe or fallback) for link, recipe in linked_runs(runs)]
        links = RunLinks(self._workspace, self._first_runs, self._open_dataset)
        self._asked = [(links.load_for(*run), run) for run in listed]
        self._loading = [*(("runs", text) for text in runs.get("runs", ())), *run_pairs(listed)]
        self._loading += [(name, to_text(value)) for name, value in values.items()]
        then = partial(self._show_runs, state.listed, dict(values))
        self._loader.load([load for load, _ in self._asked], then)

    def _show_runs(
        self, before: Sequence[LoadedRun], values: dict[str, Any], loaded: Sequence[LoadedRun | None]
    ) -> None:
        """The link counts the runs that failed to load, too."""
        self._loading = None
        state, listed = self._workspace.inspect, [*before, *loaded]
        for (_, asked), run in zip(self._asked, loaded, strict=True):
            if run and run.origin and (log := asked.recipe.get("log", run.origin.name)) != run.origin.name:
                state.notices = [
                    *state.notices,
                    f"The log {log[:200]} is gone or cannot be read, so another shows.",
                ]
                values = {name: value for name, value in values.items() if name not in OF_THE_RUN}
        now = [state.place_of(each) if each else None for each in listed] or [None]
        selected = now[min(values.get("selected", len(now)), len(now) - 1)]
        if selected is None:
            dropped = ("selected", "baseline", *OF_THE_RUN)
            values = {name: value for name, value in values.items() if name not in dropped}
        else:
            values["selected"] = state.selected = selected
        if (baseline := values.get("baseline")) is not None:
            values["baseline"] = now[baseline] if baseline < len(now) else None
        state.param.update(**values)


def _named(reference: Reference) -> Reference:
    return replace(reference, link=reference.link or reference.name) if reference.is_dataset else reference


def _with_links(loaded: LoadedRun) -> LoadedRun:
    reference = loaded.reference and _named(loaded.reference)
    return replace(loaded, link=loaded.link or loaded.run.name, reference=reference)


def _drop_clashes(state: TaskState) -> Iterator[str]:
    """Values that are fine alone can contradict each other, or point past the end of a split."""
    while error := _clash(state):
        changed = [name for name in state.LINKED if state.stored(name) != state.param[name].default]
        blamed = getattr(error, "setting", "").replace("example", "index")
        # Failing the setting that the error names, one whose default makes it go away.
        name = blamed if blamed in changed else next((each for each in changed if _mends(state, each)), None)
        if name is None:
            return
        setattr(state, name, state.param[name].default)
        yield _ignored(error)


def _clash(state: TaskState, **defaults: Any) -> MazeExplorerError | None:
    place = state.place
    place = replace(place, index=defaults.pop("index", place.index), values={**place.values, **defaults})
    try:
        place.settings_type(**place.values)
        if place.index:
            place.checked_index()
    except MazeExplorerError as error:
        return error
    return None


def _mends(state: TaskState, name: str) -> bool:
    if name not in (*state.SETTINGS, "index") or name in ("family", "tier"):
        return False
    before, after = _clash(state), _clash(state, **{name: state.param[name].default})
    return getattr(after, "setting", None) != getattr(before, "setting", "")


def _ignored(error: Exception) -> str:
    return f"Part of the link was ignored. {str(error)[:300]}"
