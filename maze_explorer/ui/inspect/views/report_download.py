"""The loaded runs as a report."""

from collections.abc import Sequence
from pathlib import Path

from maze_explorer.processes.workers import Progress
from maze_explorer.reports.html.page import report_html
from maze_explorer.reports.run_set import RunSet
from maze_explorer.ui.inspect.runs.loaded_run import LoadedRun


def report_file(
    loaded: Sequence[LoadedRun], problems: Sequence[str], progress: Progress
) -> tuple[str, bytes]:
    # A folder stands for its logs only while none of its models has been removed.
    are_whole = all(
        isinstance(each.source, Path) and not (each.origin and each.origin.folder.without) for each in loaded
    )
    sources = list(dict.fromkeys(each.source for each in loaded)) if are_whole else []
    return "report.html", report_html(
        RunSet((each.run.completed(progress) for each in loaded), problems), sources, progress
    )
