"""The names that the user gives to runs and models.

A run's labels are `name` and `model`, as a link spells them. In a folder, each is followed by a colon and a
log's name or, so that later checkpoints get it too, by the key of a series.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from maze_explorer.runs.logs.names import LogName, run_name
from maze_explorer.runs.run import Run
from maze_explorer.ui.inspect.runs.loaded_run import LoadedRun

NAME, MODEL = "name", "model"


def is_label(key: str) -> bool:
    return key.partition(":")[0] in (NAME, MODEL)


def _keys(loaded: LoadedRun, kind: str) -> list[str]:
    """The narrowest first."""
    if (origin := loaded.origin) is None:
        return [kind]
    return [f"{kind}:{origin.name}", f"{kind}:{origin.folder.series_key(origin.log)}"]


def _label(loaded: LoadedRun, kind: str) -> str | None:
    return next(filter(None, map(loaded.labels.get, _keys(loaded, kind))), None)


def with_label(
    every: Sequence[LoadedRun], runs: Collection[Run], kind: str, text: str, *, whole_series: bool = False
) -> list[LoadedRun]:
    every = list(every)
    for owner in [each for each in every if each.run in runs]:
        keys = _keys(owner, kind)
        key = keys[-1] if whole_series and keys[0] not in owner.labels else keys[0]
        every = [
            replace(each, labels={**each.labels, key: text}) if _share_labels(each, owner) else each
            for each in every
        ]
    return every


def _share_labels(one: LoadedRun, other: LoadedRun) -> bool:
    return one.key == other.key or bool(
        one.origin and other.origin and one.origin.folder == other.origin.folder
    )


def labelled(loaded: LoadedRun) -> LoadedRun:
    """With its labels applied to its run. As in `score`, a step in the name is the run's step."""
    if not loaded.labels:
        return loaded
    run, name, model = loaded.run, _label(loaded, NAME), _label(loaded, MODEL)
    step = LogName.of([name]).step if name else None
    step = run.step if step is None else step
    changes: dict[str, Any] = {
        "step": step,
        "name": name or (run_name(model, step, run.seed, run.split) if model and loaded.origin else run.name),
    }
    if model := model or (name if step is None else None):
        changes |= {"model": model, "series": (model,)}
    if all(getattr(run, field) == value for field, value in changes.items()):
        return loaded
    return replace(loaded, run=replace(run, **changes))
