"""Runs in a page's address. `run` lists their files, and `run2.split` and the like belong to the second.

A folder is listed once, or twice if it holds both the run on show and its baseline. `run2.log` names the log.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from maze_explorer.errors import MazeExplorerError
from maze_explorer.processes.workers import Progress
from maze_explorer.ui.framework.parameters import changed_settings, from_text, link_name, to_text
from maze_explorer.ui.inspect.loading.loader import Load, demo_load, training_demo_load
from maze_explorer.ui.inspect.loading.request import Against, Request
from maze_explorer.ui.inspect.runs.awaited import Awaited
from maze_explorer.ui.inspect.runs.labels import is_label
from maze_explorer.ui.inspect.runs.loaded_run import DEMO, DEMO_LINKS, READING, TRAINING_DEMO, LoadedRun
from maze_explorer.ui.shared.reference import Reference
from maze_explorer.ui.workspace import Workspace
from maze_explorer.validation import one_of

Pair = tuple[str, str]
OF_A_RUN = re.compile(r"run(\d{1,4})\.(.+)", re.ASCII)
_BETWEEN = "|"


class LinkedRun(NamedTuple):
    """`recipe` names the rows and the reading options. Without one, those of the link itself apply."""

    link: str
    recipe: Mapping[str, str]

    @classmethod
    def of(cls, loaded: LoadedRun) -> "LinkedRun":
        recipe = {**_recipe(loaded), **loaded.labels}
        if origin := loaded.origin:
            without = _BETWEEN.join(sorted(origin.folder.without))
            recipe |= {"log": origin.name} | ({"without": without} if without else {})
        return cls(loaded.link or loaded.run.name, recipe)


def run_pairs(runs: Iterable[LinkedRun]) -> Iterator[Pair]:
    for number, (link, recipe) in enumerate(runs, 1):
        yield "run", link
        yield from ((f"run{number}.{name}", text) for name, text in recipe.items())


def linked_runs(query: Mapping[str, Sequence[str]]) -> Iterator[LinkedRun]:
    recipes: dict[int, dict[str, str]] = defaultdict(dict)
    for key, texts in query.items():
        if found := OF_A_RUN.fullmatch(key):
            recipes[int(found[1])][found[2]] = texts[-1]
    for number, link in enumerate(query.get("run", ()), 1):
        for each in DEMO_LINKS if link == DEMO else filter(None, [link]):
            yield LinkedRun(each, recipes[number])


def _recipe(loaded: LoadedRun) -> dict[str, str]:
    reference = loaded.reference
    if not loaded.link:
        return {"lacks": "file"}
    if reference is None:
        return {}
    if not reference.is_dataset:
        settings = {link_name(name): to_text(value) for name, value in changed_settings(reference.source)}
        return {"task": reference.task, **settings, **loaded.options}
    return {"dataset": reference.link, **loaded.options} if reference.link else {"lacks": "dataset"}


class RunLinks:
    """Turns a link's runs into loads. `given` are the runs that the page starts with."""

    def __init__(
        self, workspace: Workspace, given: Sequence[LoadedRun], open_dataset: Callable[[str], Reference]
    ) -> None:
        self._workspace, self._open_dataset = workspace, open_dataset
        self._given = {loaded.link: loaded for loaded in given}

    def load_for(self, link: str, recipe: Mapping[str, str]) -> Load:
        labels = {key: text for key, text in recipe.items() if is_label(key)}
        load = self._load(link, {key: text for key, text in recipe.items() if key not in labels})

        def labelled(progress: Progress) -> LoadedRun | Awaited:
            loaded = load(progress)
            return replace(loaded, labels=labels) if isinstance(loaded, LoadedRun) else loaded

        return labelled if labels else load

    def _load(self, link: str, recipe: Mapping[str, str]) -> Load:
        workspace, given = self._workspace, self._given.get(link)
        recipe = dict(recipe)
        log, without = (
            recipe.pop("log", None),
            frozenset(filter(None, recipe.pop("without", "").split(_BETWEEN))),
        )
        if link in DEMO_LINKS:
            return demo_load(link)
        if link == TRAINING_DEMO:
            return training_demo_load(log, without)
        if given and recipe == _recipe(given):
            if given.origin is None:
                return lambda _: given
            folder = replace(given.origin.folder, without=without)
            return lambda progress: LoadedRun.of_log(*folder.first(log, progress), link)
        if "lacks" in recipe:
            return partial(_refuse_lacking, link, recipe["lacks"])
        source = (lambda: given.source) if given else partial(workspace.access.path, link)
        against = Against.of(workspace)
        references = partial(against.references_for, may_ask=False)
        within = None if given else workspace.access.root
        request = Request(
            source, references, workspace.inspect.options, link, None, None, within, log, without
        )
        options = {name: text for name, text in recipe.items() if name in READING}
        rest = {name: text for name, text in recipe.items() if name not in READING}
        if not rest:
            return replace(request, options={**request.options, **options})
        return replace(
            request,
            references=lambda _: [against.in_place_of_tab(self._reference(link, rest))],
            options=options,
        )

    def _reference(self, link: str, recipe: Mapping[str, str]) -> Reference:
        """A bad value refuses the run, since a default in its place would give another score."""
        try:
            if "dataset" in recipe:
                for key in recipe:
                    one_of("option", key, ("dataset", "task", *READING))
                return self._open_dataset(recipe["dataset"])
            state = self._workspace.tasks[one_of("task", recipe.get("task"), self._workspace.tasks)]
            names = {link_name(name): name for name in state.SETTINGS}
            given = {names[one_of("setting", key, names)]: recipe[key] for key in recipe if key != "task"}
            values = {name: from_text(state.param[name], text) for name, text in given.items()}
            return Reference.of_settings(state.SETTINGS_TYPE(**values))
        except MazeExplorerError as error:
            raise MazeExplorerError(f"The rows that {link} answers cannot be found. {error}") from None


def _refuse_lacking(link: str, what: str, _: Progress) -> LoadedRun:
    if what == "dataset":
        raise MazeExplorerError(
            f"This link lacks the uploaded dataset that {link} was scored on. Open it and load the run."
        )
    raise MazeExplorerError(f"This link lacks the uploaded run {link}. Upload it again.")
