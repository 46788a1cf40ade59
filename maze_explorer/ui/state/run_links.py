"""Runs in a page's address. `run` lists their files, and `run2.split` and the like belong to the second."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from maze_explorer.errors import MazeExplorerError
from maze_explorer.ui.state.loaded_run import DEMO, DEMO_LINKS, READING, LoadedRun
from maze_explorer.ui.state.loader import Load, demo_load
from maze_explorer.ui.state.parameters import changed_settings, from_text, link_name, to_text
from maze_explorer.ui.state.reference import Reference
from maze_explorer.ui.state.scoring import Request, Target
from maze_explorer.ui.state.workspace import Workspace
from maze_explorer.validation import one_of
from maze_explorer.workers import Progress

Pair = tuple[str, str]


def run_pairs(runs: Sequence[LoadedRun]) -> Iterator[Pair]:
    for number, loaded in enumerate(runs, 1):
        yield "run", loaded.link or loaded.run.name
        yield from ((f"run{number}.{name}", text) for name, text in _recipe(loaded).items())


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

    def loads(self, links: Sequence[str], recipes: Mapping[int, Mapping[str, str]]) -> list[Load]:
        """A run without a recipe takes the link's own dataset or settings, and its reading options."""
        loads: list[Load] = []
        for number, link in enumerate(links, 1):
            if link == DEMO or link in DEMO_LINKS:
                loads += [demo_load(each) for each in DEMO_LINKS if link in (DEMO, each)]
            elif link:
                loads.append(self._load(link, recipes.get(number)))
        return loads

    def _load(self, link: str, recipe: Mapping[str, str] | None) -> Load:
        workspace, given = self._workspace, self._given.get(link)
        if given and (recipe or {}) == _recipe(given):
            return lambda _: given
        if recipe and "lacks" in recipe:
            return partial(_refuse_lacking, link, recipe["lacks"])
        source = (lambda: given.source) if given else partial(workspace.access.path, link)
        request = Request(source, Target.of(workspace).reference_for, workspace.inspect.options, link)
        if recipe is None:
            return request
        options = {name: text for name, text in recipe.items() if name in READING}
        rest = {name: text for name, text in recipe.items() if name not in READING}
        if not rest:
            return replace(request, options={**request.options, **options})
        return replace(request, reference=partial(self._reference, link, rest), options=options)

    def _reference(self, link: str, recipe: Mapping[str, str], _: Any) -> Reference:
        """A bad value refuses the run, since a default in its place would give another score."""
        try:
            if "dataset" in recipe:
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
