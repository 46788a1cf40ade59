"""Where a report's figures came from, with no path that would tell of the author's machine."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path

from maze_explorer.maze.grid import Maze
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
        self, runs: RunSet, sources: Sequence[Path], choices: Mapping[str, str | Path | None]
    ) -> None:
        """`choices` are the keywords of `report` that the runs do not hold."""
        self._runs, self._sources = runs, sources
        stores = [run.dataset.store for run in runs if hasattr(run.dataset, "store")]
        folders = [store.path for store in stores if not store.address]
        paths = [_absolute(path) for path in (*sources, *folders, *(run.file for run in runs if run.file))]
        base = Path.cwd()
        if not all(path.is_relative_to(base) for path in paths) or len(base.parts) < 2:
            parents = [path.parent for path in paths]
            base = Path(os.path.commonpath(parents)) if len({each.anchor for each in parents}) == 1 else base
        self._base = base if len(base.parts) > 1 else None
        self._choices = {
            name: self._shown(value) if isinstance(value, Path) else value
            for name, value in choices.items()
            if value
        }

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
    def command(self) -> str | None:
        """In Python where the runs differ in their dataset or options. None if one came without a path."""
        if not all(run.file for run in self._runs):
            return None
        groups: dict[object, list[Run]] = {}
        for run in self._runs:
            options = tuple(sorted(pair for pair in run.options.items() if pair[0] != "split"))
            groups.setdefault((dataset_key(run), options), []).append(run)
        if len(groups) == 1 and hasattr(self._runs[0].dataset, "store"):
            paths = [*map(self._shown, self._sources)] or [*map(self.file_of, self._runs)]
            flags = {"dataset": self._dataset(self._runs[0]), **_common_options(self._runs), **self._choices}
            words = (word for name, value in flags.items() for word in (f"--{name.replace('_', '-')}", value))
            return shlex.join(["maze-explorer", "report", *paths, *words])
        lines = ["import maze_explorer as mx", "", "runs = []"]
        for runs in groups.values():
            files, dataset = {run.name: self.file_of(run) for run in runs}, self._dataset(runs[0])
            source = repr(dataset) if hasattr(runs[0].dataset, "store") else dataset
            lines.append(f"runs += mx.score_runs({files!r}, {source}{_keywords(_common_options(runs))})")
        return "\n".join([*lines, f"mx.report(runs{_keywords(self._choices)})"])

    def _dataset(self, run: Run) -> str:
        """Its place, or the code that makes its settings."""
        if store := getattr(run.dataset, "store", None):
            return str(store.address or self._shown(store.path))
        values = ((each.name, getattr(run.dataset, each.name), each.default) for each in fields(run.dataset))
        given = (
            f"{name}=mx.Maze.from_code({value.code!r})" if isinstance(value, Maze) else f"{name}={value!r}"
            for name, value, default in values
            if value != default
        )
        return f"mx.{type(run.dataset).__name__}({', '.join(given)})"


def _common_options(runs: Sequence[Run]) -> dict[str, str]:
    return {
        name: value
        for name, value in runs[0].options.items()
        if all(run.options.get(name) == value for run in runs)
    }


def _keywords(values: Mapping[str, str]) -> str:
    return "".join(f", {name}={value!r}" for name, value in values.items())


def _absolute(path: str | Path) -> Path:
    return Path(os.path.normpath(Path(path).absolute()))
