"""The loaded runs, which of them is on show, and which it is compared with."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import param

from maze_explorer.errors import MazeExplorerError, SettingsError
from maze_explorer.runs.comparison import share_rows
from maze_explorer.runs.logs.names import free_name
from maze_explorer.runs.run import Run
from maze_explorer.runs.series import Series, by_model, dataset_key, series_of
from maze_explorer.ui.framework.state import TabState
from maze_explorer.ui.inspect.runs.awaited import Awaited
from maze_explorer.ui.inspect.runs.labels import MODEL, NAME, labelled, with_label
from maze_explorer.ui.inspect.runs.loaded_run import LoadedRun
from maze_explorer.ui.inspect.runs.log_folder import LogFolder

_PLACES = (0, 10**5)
_MOST_UNGROUPED = 2
_LONGEST_LABEL = 100


class RunListState(TabState):
    against: param.Selector[Any] = param.Selector(
        default="planning", objects=["planning", "exits"], doc="The tab that new runs are scored against."
    )
    loaded = param.List(item_type=LoadedRun)
    awaited = param.List(item_type=Awaited, doc="Folders that load once they hold a log.")
    selected = param.Integer(0, bounds=_PLACES, doc="The run on show, as its place in `runs`.")
    baseline = param.Integer(
        None,
        bounds=_PLACES,
        allow_None=True,
        doc="The run that it is compared with. For a model's checkpoints, None is the one before.",
    )
    _series: tuple[list[Run], list[Series]] = ([], [])

    def wait_for(self, folder: Awaited) -> None:
        self.awaited = [*(each for each in self.awaited if each.path != folder.path), folder]

    def stop_waiting(self, link: str) -> None:
        self.awaited = [each for each in self.awaited if each.link != link]

    @property
    def runs(self) -> list[Run]:
        return [loaded.run for loaded in self.loaded]

    @property
    def shown(self) -> LoadedRun:
        if not self.loaded:
            raise MazeExplorerError("No run is loaded. Call explorer.load(predictions) first.")
        return self.loaded[min(self.selected, len(self.loaded) - 1)]

    @property
    def run(self) -> Run:
        """The run on show."""
        return self.shown.run

    @property
    def chosen_baseline(self) -> Run | None:
        place = self.baseline
        return self.loaded[place].run if place is not None and place < len(self.loaded) else None

    @property
    def series(self) -> list[Series]:
        if (runs := self.runs) != self._series[0]:
            self._series = runs, series_of(runs)
        return self._series[1]

    def series_with(self, run: Run) -> Series:
        return next(each for each in self.series if run in each.runs)

    def model_with(self, run: Run) -> list[Series]:
        """Its series, and those of the model's other seeds and splits."""
        return next(model for model in by_model(self.series) if any(run in each.runs for each in model))

    def is_grouped(self, series: Series) -> bool:
        """Whether the list shows its model, in place of each run."""
        return len(series.runs) > _MOST_UNGROUPED or self.holder_of(series.runs[0]).origin is not None

    @property
    def run_keys(self) -> dict[Run, int]:
        """They name the runs in actions. Model by model."""
        by_run = {each.run: each.key for each in self.loaded}
        return {run: by_run[run] for series in self.series for run in series.runs}

    def holder_of(self, run: Run) -> LoadedRun:
        return next(each for each in self.loaded if each.run is run)

    def place_of(self, loaded: LoadedRun) -> int | None:
        return next((place for place, each in enumerate(self.loaded) if each.is_same(loaded)), None)

    @property
    def folders(self) -> list[LogFolder]:
        return list(dict.fromkeys(each.origin.folder for each in self.loaded if each.origin))

    @property
    def listed(self) -> list[LoadedRun]:
        """The runs that a link names. The others of a folder come with it."""
        wanted = (self.run, self.chosen_baseline) if self.loaded else ()
        covered = {each.origin.folder for each in self.loaded if each.origin and each.run in wanted}
        listed = []
        for each in self.loaded:
            if each.origin is None or each.run in wanted or each.origin.folder not in covered:
                listed.append(each)
                covered |= {each.origin.folder} if each.origin else set()
        return listed

    def add(self, loaded: Sequence[LoadedRun]) -> None:
        """The last new run goes on show, compared with the latest run that shares rows with it."""
        every = [*map(labelled, _merged(self.loaded, loaded))]
        for origin in filter(None, (each.origin for each in loaded[-1:])):
            every = _with_folder(every, origin.folder)
        place = next(place for place, each in enumerate(every) if each.is_same(loaded[-1]))
        newest, earlier = every[place].run, [*reversed(range(place))]
        if self.loaded and self.shown.origin:
            earlier.insert(0, self.loaded.index(self.shown))
        related = next((each for each in earlier if share_rows(every[each].run, newest)), None)
        if every[place].origin or len(_checkpoints(every, newest)) > _MOST_UNGROUPED:
            related = None
        self.param.update(loaded=every, selected=place, baseline=related, against=newest.task)

    def receive(self, found: Sequence[LoadedRun]) -> None:
        """New and grown logs of the loaded folders. The view stays as it is."""
        siblings = {each.origin.folder: (each, each.origin.folder) for each in self.loaded if each.origin}
        new = []
        for each in found:
            if each.origin and each.origin.folder in siblings:
                sibling, folder = siblings[each.origin.folder]
                if folder.series_key(each.origin.log) not in folder.without:
                    new.append(
                        replace(
                            sibling, run=each.run, key=each.key, origin=replace(each.origin, folder=folder)
                        )
                    )
        if new:
            self._set_quietly(_merged(self.loaded, new))

    def drop(self, keys: Collection[int]) -> None:
        """Runs whose logs are gone or unreadable. One that is in use stays until the user leaves it."""
        in_use = (self.run, self.chosen_baseline) if self.loaded else ()
        kept = [each for each in self.loaded if each.key not in keys or each.run in in_use]
        if len(kept) < len(self.loaded):
            self._set_quietly(kept)

    def complete(self, completed: Mapping[Run, Run]) -> None:
        """Runs whose slow part is done, by the run that each replaces."""
        self._set_quietly([replace(each, run=completed.get(each.run, each.run)) for each in self.loaded])

    def _set_quietly(self, loaded: list[LoadedRun]) -> None:
        with self.keeping_view():
            self._keep(loaded)

    @property
    def is_receiving(self) -> bool:
        """Whether the change under way comes from a folder, and not from the user."""
        return self._keeps_view

    def swap(self, new: Sequence[LoadedRun]) -> None:
        """Put runs in the places of those with their keys. A folder's other logs go, to be scored again."""
        by_key = {each.key: each for each in new}
        old = [each.origin.folder for each in self.loaded if each.key in by_key and each.origin]
        kept = [
            each
            for each in self.loaded
            if each.key in by_key or not (each.origin and each.origin.folder in old)
        ]
        self._keep([by_key.get(each.key, each) for each in kept])

    def remove(self, old: LoadedRun) -> None:
        """With the model's other checkpoints, if the list shows them as one."""
        model = self.model_with(old.run)
        gone = [run for each in model for run in each.runs] if all(map(self.is_grouped, model)) else [old.run]
        kept = [each for each in self.loaded if each.run not in gone]
        origins = [each.origin for each in self.loaded if each.origin and each.run in gone]
        for folder in dict.fromkeys(each.folder for each in origins):
            keys = {folder.series_key(each.log) for each in origins if each.folder == folder}
            kept = _with_folder(kept, replace(folder, without=folder.without | keys))
        self._keep(kept)

    def _keep(self, kept: list[LoadedRun]) -> None:
        kept = [*map(labelled, kept)]
        places = {each.key: place for place, each in enumerate(kept)}
        now = [places.get(each.key) for each in self.loaded]
        selected = next((place for place in now[self.selected :: -1] if place is not None), 0)
        if kept and now[min(self.selected, len(now) - 1)] is None and kept[selected].origin:
            selected = [each.run for each in kept].index(_checkpoints(kept, kept[selected].run)[-1])
        baseline = now[self.baseline] if self.baseline is not None and self.baseline < len(now) else None
        self.param.update(loaded=kept, selected=selected, baseline=baseline)

    def rename(self, loaded: LoadedRun, name: str) -> None:
        name = _free_label("name", name, {each.name for each in self.runs if each is not loaded.run})
        self._set_quietly(with_label(self.loaded, [loaded.run], NAME, name))

    def rename_model(self, loaded: LoadedRun, model: str) -> None:
        own = self.model_with(loaded.run)
        model = _free_label("model", model, {each.model for each in self.series if each not in own})
        runs = [run for each in own for run in each.runs]
        self._set_quietly(with_label(self.loaded, runs, MODEL, model, whole_series=True))

    def models_for(self, run: Run) -> list[Series]:
        """The other models that the run could be a checkpoint of."""
        return [
            series
            for series in self.series
            if (dataset_key(series.runs[0]), series.split, series.seed)
            == (dataset_key(run), run.split, run.seed)
            and all(each.step not in (None, run.step) for each in series.runs)
        ]

    def move_to(self, loaded: LoadedRun, model: str | None) -> None:
        """Make a run a checkpoint of the model with this title or, for None, of a new one."""
        every, run = self.loaded, loaded.run
        if model is None:
            model = free_name(self.series_with(run).model, [each.model for each in self.series])
        elif host := next((each for each in self.models_for(run) if each.model == model), None):
            every = with_label(every, host.runs, MODEL, model, whole_series=True)
        else:
            raise SettingsError("model", f"{model[:100]!r} is on other rows, or has this step already")
        self._set_quietly(with_label(every, [run], MODEL, model))

    def select(self, loaded: LoadedRun) -> None:
        """Show a run. If it was the baseline, the two change places."""
        place = self.loaded.index(loaded)
        self.param.update(selected=place, baseline=self.selected if self.baseline == place else self.baseline)

    def compare_with(self, loaded: LoadedRun | None) -> None:
        self.baseline = None if loaded is None else self.loaded.index(loaded)

    def toggle_baseline(self, loaded: LoadedRun) -> None:
        self.compare_with(None if loaded.run is self.chosen_baseline else loaded)


def _checkpoints(loaded: Sequence[LoadedRun], run: Run) -> Sequence[Run]:
    return next(series.runs for series in series_of(each.run for each in loaded) if run in series.runs)


def _free_label(setting: str, text: str, taken: Collection[str]) -> str:
    if not 0 < len(text := text.strip()) <= _LONGEST_LABEL:
        raise SettingsError(setting, f"use 1 to {_LONGEST_LABEL} characters")
    return free_name(text, taken)


def _with_folder(loaded: Sequence[LoadedRun], folder: LogFolder) -> list[LoadedRun]:
    """The logs of one folder agree on what was removed from it."""
    return [
        replace(each, origin=replace(each.origin, folder=folder))
        if each.origin and each.origin.folder == folder and each.origin.folder is not folder
        else each
        for each in loaded
    ]


def _merged(loaded: Sequence[LoadedRun], new: Sequence[LoadedRun]) -> list[LoadedRun]:
    """A log that is there already keeps its place and key. Names stay distinct."""
    every = list(loaded)
    for each in new:
        place = next((at for at, old in enumerate(every) if each.origin and old.is_same(each)), len(every))
        name = free_name(each.run.name, {old.run.name for at, old in enumerate(every) if at != place})
        run = each.run if name == each.run.name else replace(each.run, name=name)
        key = every[place].key if place < len(every) else each.key
        every[place : place + 1] = [
            each if (run, key) == (each.run, each.key) else replace(each, run=run, key=key)
        ]
    return every
