"""Where a report's figures came from, with no path that would tell of the author's machine."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path

from maze_explorer.reports.run_set import RunSet
from maze_explorer.reports.tables import dataset_titles
from maze_explorer.runs.run import Run
from maze_explorer.runs.series import dataset_key
from maze_explorer.tasks import task_of

_ABSOLUTE = re.compile(r"""(?<![\w/.~…<*-])(?:(?:file://)?/|[A-Za-z]:[\\/]++)(?:[\w.@+=-]++[\\/]++)+""")


def without_paths(text: str) -> str:
    """Each absolute path keeps only its last part."""
    return _ABSOLUTE.sub("…/", text)


class Provenance:
    def __init__(
        self, runs: RunSet, sources: Sequence[Path], output: str, choices: Mapping[str, str | None]
    ) -> None:
        self._runs, self._sources, self._output = runs, sources, output
        self._flags = [word for name, value in choices.items() if value for word in (f"--{name}", value)]
        stores = [run.dataset.store for run in runs if hasattr(run.dataset, "store")]
        folders = [store.path for store in stores if not store.address]
        paths = [_absolute(path) for path in (*sources, *folders, *(run.file for run in runs if run.file))]
        base = Path.cwd()
        if not all(path.is_relative_to(base) for path in paths) or len(base.parts) < 2:
            parents = [path.parent for path in paths]
            base = Path(os.path.commonpath(parents)) if len({each.anchor for each in parents}) == 1 else base
        self._base = base if len(base.parts) > 1 else None

    def _shown(self, path: str | Path) -> str:
        path = _absolute(path)
        return (
            path.relative_to(self._base).as_posix()
            if self._base and path.is_relative_to(self._base)
            else path.name
        )

    def file_of(self, run: Run) -> str:
        return self._shown(run.file) if run.file else "outputs that came without a path"

    @property
    def summary(self) -> str:
        """The datasets, in a few words each."""
        found: dict[str, None] = {}
        for run, title in zip(self._runs, dataset_titles(self._runs), strict=True):
            split = f"; {run.split} split" if run.split else ""
            found[f"“{title}” ({task_of(run.dataset).describe(run.dataset)}{split})"] = None
        return ", ".join(found)

    @property
    def settings(self) -> dict[str, str]:
        """For each dataset."""
        found = {}
        for run, title in zip(self._runs, dataset_titles(self._runs), strict=True):
            settings = getattr(run.dataset, "settings", run.dataset)
            values = (
                [(each.name, getattr(settings, each.name)) for each in fields(settings)] if settings else []
            )
            listed = ", ".join(f"{name} {value}" for name, value in values if value is not None)
            found[f"{title} ({run.task})"] = listed or "It records no settings."
        return found

    @property
    def commands(self) -> list[str]:
        """One for each dataset. None at all if an output came without a path."""
        if not all(run.file for run in self._runs):
            return []
        groups: dict[object, list[Run]] = {}
        for run in self._runs:
            options = tuple(sorted(pair for pair in run.options.items() if pair[0] != "split"))
            groups.setdefault((dataset_key(run), options), []).append(run)
        return [shlex.join(self._words(runs, len(groups) == 1)) for runs in groups.values()]

    def _words(self, runs: Sequence[Run], are_all: bool) -> Iterator[str]:
        store = getattr(runs[0].dataset, "store", None)
        yield from ("maze-explorer", "report")
        files = [Path(str(run.file)) for run in runs]
        yield from map(self._shown, self._sources if are_all and self._sources else files)
        yield from ("--dataset", (store.address or self._shown(store.path)) if store else "DATASET")
        for name, value in runs[0].options.items():
            if all(run.options.get(name) == value for run in runs):
                yield from (f"--{name.replace('_', '-')}", value)
        yield from (*self._flags, "--output", self._output)


def _absolute(path: str | Path) -> Path:
    return Path(os.path.normpath(Path(path).absolute()))
