"""The public functions. Each finds the task and hands it the work."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from io import IOBase
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, overload

from maze_explorer.asking.settings import DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT, ChatSettings
from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.check_report import CheckReport
from maze_explorer.datasets.store import Store
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.exits.settings import ExitSettings
from maze_explorer.outputs.reading import Reading
from maze_explorer.planning.probes import DEFAULT_ROWS
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.processes.workers import Progress, no_progress, stage
from maze_explorer.prompting.options import PromptOptions
from maze_explorer.tasks import TASKS, task_at, task_of
from maze_explorer.validation import is_folder, one_of, user_path

if TYPE_CHECKING:
    from maze_explorer.exits.dataset.opening import ExitsDataset
    from maze_explorer.exits.instance import ExitInstance
    from maze_explorer.planning.dataset.opening import PlanningDataset
    from maze_explorer.planning.example import Example
    from maze_explorer.reports.run_set import RunSet
    from maze_explorer.runs.run import Run

Location: TypeAlias = str | PathLike[str]
Settings: TypeAlias = PlanningSettings | ExitSettings
Dataset: TypeAlias = "PlanningDataset | ExitsDataset"


@overload
def examples(settings: PlanningSettings, split: str = "train") -> "Iterator[Example]": ...
@overload
def examples(settings: ExitSettings, split: str = "train") -> "Iterator[ExitInstance]": ...
def examples(settings: Settings, split: str = "train") -> "Iterator[Example | ExitInstance]":
    """The rows that an export writes to `split`, in order, made as they are asked for."""
    return task_of(checked_settings(settings)).examples(settings, one_of("split", split, SPLITS))


def exit_instance(instance_seed: int, settings: ExitSettings | None = None) -> "ExitInstance":
    """One exit-reachability instance with its picture, prompt, ground truth and record."""
    from maze_explorer.exits.generation import make_instance

    if not isinstance(settings, ExitSettings | None):
        raise SettingsError("settings", f"use ExitSettings, not {type(settings).__name__}")
    return make_instance(instance_seed, settings or ExitSettings())


@overload
def export(
    settings: PlanningSettings,
    folder: Location,
    *,
    overwrite: bool = ...,
    workers: int | None = ...,
    progress: Progress | None = ...,
) -> "PlanningDataset": ...
@overload
def export(
    settings: ExitSettings,
    folder: Location,
    *,
    overwrite: bool = ...,
    workers: int | None = ...,
    progress: Progress | None = ...,
) -> "ExitsDataset": ...
def export(
    settings: Settings,
    folder: Location,
    *,
    overwrite: bool = False,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Dataset:
    """Write the dataset and open it. `progress(done, total)` may cancel the export by raising."""
    path = user_path("folder", folder)
    task = task_of(checked_settings(settings))
    task.export(settings, path, overwrite=overwrite, workers=workers, progress=progress or no_progress)
    return task.open(path)


def open_dataset(location: Location) -> Dataset:
    """A dataset of either task: a folder, a bare maze.json, Trace's flat export, or a Hub id."""
    path, store = _located(location)
    return task_at(path).open(path, store)


def check(location: "Location | Dataset", *, progress: Progress | None = None) -> CheckReport:
    """Verify every row of a dataset. `report.ok` is the result, and `print(report)` explains it."""
    path, store = _located(location)
    return task_at(path).check(store.whole() if store else path, progress or no_progress)


def score(
    predictions: Any,
    dataset: "Location | Dataset | Settings",
    split: str | None = None,
    *,
    name: str | None = None,
    reading: Reading | None = None,
    parse: Callable[[Any], Any] | None = None,
    form: str | None = None,
    field: str | None = None,
    match: str | None = None,
    values: str | None = None,
    point_scale: str | None = None,
    point_order: str | None = None,
    prompt_variant: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> "Run":
    """Score a model's outputs: a file, a list, an array or a DataFrame. `run.table` is the DataFrame.

    What `reading` leaves open is found from the outputs. The other keywords override its parts.
    """
    from maze_explorer.evaluate.one_run import score_outputs

    if isinstance(predictions, IOBase):
        raise SettingsError("predictions", "give the file's path, not an open file")
    if isinstance(predictions, str | PathLike):
        predictions = user_path("predictions", predictions)
        if is_folder(predictions):
            raise DataError(predictions, "this is not a file. To score a folder of logs, use score_runs")
    options |= {
        "split": split,
        "parse": parse,
        "form": form,
        "field": field,
        "match": match,
        "values": values,
    }
    options |= {"point_scale": point_scale, "point_order": point_order, "prompt_variant": prompt_variant}
    given, report = Reading.of(reading, **options), progress or no_progress
    run = score_outputs(predictions, _opened(dataset), given, name, report)
    return run.completed(stage(report, 100, 100))


def score_runs(
    predictions: Any,
    dataset: "Location | Dataset | Settings | None" = None,
    split: str | None = None,
    *,
    progress: Progress | None = None,
    reading: Reading | None = None,
    **options: Any,
) -> "RunSet":
    """Score files, folders of logs, or a dict of these or of outputs by name. `options` are those of `score`.

    Runs that are scored already may stand among them, and need no dataset.
    """
    from maze_explorer.evaluate.many_runs import score_many

    given = Reading.of(reading, split=split, **options)
    runs = score_many(predictions, _opened(dataset), given, progress or no_progress)
    for problem in runs.problems:
        logging.getLogger("maze_explorer").warning("Not scored: %s", problem)
    return runs


def report(
    predictions: Any,
    dataset: "Location | Dataset | Settings | None" = None,
    output: Location = "report.html",
    *,
    figures: Location | None = None,
    metric: str = "success",
    select: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Path:
    """Write one HTML file on whatever `score_runs` takes or gives, and return its path."""
    from maze_explorer.reports.html.page import check_output, checked_figures, write_report

    path, folder = user_path("output", output), checked_figures(figures)
    check_output(path)
    sources = [user_path("predictions", predictions)] if isinstance(predictions, str | PathLike) else []
    write_report(
        score_runs(predictions, dataset, progress=progress, **options), sources, path, folder, metric, select
    )
    return path


def probe(
    dataset: "Location | Dataset",
    kind: str,
    folder: Location,
    *,
    num_rows: int = DEFAULT_ROWS,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> "PlanningDataset":
    """Write another test set on a planning dataset's maze, and open it."""
    from maze_explorer.planning.dataset.opening import PlanningDataset, open_planning
    from maze_explorer.planning.probes.export import export_probe

    source, path = _opened(dataset), user_path("folder", folder)
    if not isinstance(source, PlanningDataset):
        raise SettingsError("dataset", "use a planning dataset that has been exported")
    export_probe(source, kind, path, num_rows, seed, overwrite, progress or no_progress)
    return open_planning(path)


def ask(
    dataset: "Location | Dataset",
    output: Location,
    *,
    model: str,
    base_url: str | None = None,
    split: str | None = None,
    limit: int | None = None,
    samples: int = 1,
    concurrency: int = DEFAULT_CONCURRENCY,
    temperature: float | None = None,
    max_tokens: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    show: str | None = None,
    answer: str | None = None,
    system: str | None = None,
    template: Location | None = None,
    shots: int = 0,
    prompt_variant: str | None = None,
    point_scale: str | None = None,
    point_order: str | None = None,
    extra_body: Mapping[str, Any] | None = None,
    api_key_env: str | None = None,
    progress: Progress | None = None,
) -> "Run":
    """Send a split to a chat model, add the replies that `output` lacks, and score that file."""
    from maze_explorer.asking.requests import ask_split

    settings = ChatSettings.checked(
        model, base_url, temperature, max_tokens, timeout, extra_body, api_key_env
    )
    source, path = _opened(dataset), user_path("output", output)
    failures = ask_split(
        source,
        path,
        settings,
        split=split,
        limit=limit,
        samples=samples,
        concurrency=concurrency,
        prompt_options=PromptOptions.of(
            show=show,
            answer=answer,
            system=system,
            template=template,
            shots=shots,
            prompt_variant=prompt_variant,
            point_scale=point_scale,
            point_order=point_order,
        ),
        progress=progress or no_progress,
    )
    for reason, count in Counter(failures).most_common(3):
        logging.getLogger("maze_explorer").warning("%d of the requests failed: %s", count, reason)
    return score(path, source)


def messages(
    row: "Example | ExitInstance",
    *,
    show: str | None = None,
    answer: str | None = None,
    system: str | None = None,
    template: Location | None = None,
    shots: int = 0,
    dataset: "Location | Dataset | None" = None,
    prompt_variant: str | None = None,
    point_scale: str | None = None,
    point_order: str | None = None,
) -> list[dict[str, Any]]:
    """Exactly what `ask` sends for a row, as OpenAI's chat messages. The shots come from `dataset`."""
    options = PromptOptions.of(
        show=show,
        answer=answer,
        system=system,
        template=template,
        shots=shots,
        prompt_variant=prompt_variant,
        point_scale=point_scale,
        point_order=point_order,
    )
    if (task := next((each for each in TASKS.values() if each.has_row(row)), None)) is None:
        raise SettingsError("row", f"use a row of a dataset or of examples, not {type(row).__name__}")
    source = _opened(dataset) if shots else None
    if shots and not (hasattr(source, "splits") and task_of(source) is task):
        raise SettingsError("dataset", f"give the exported {task.name} dataset that the shots come from")
    return task.prompter(options, source)(row, None).messages()


def push(folder: "Location | Dataset", repo_id: str, *, private: bool = True, overwrite: bool = False) -> str:
    """Upload a dataset's own files to the Hugging Face Hub, and return its address."""
    from maze_explorer.datasets import hub

    path = user_path("folder", getattr(folder, "folder", folder))
    uploaded = hub.push(path, hub.Target(repo_id, private, overwrite))
    # The one level that shows with no set-up, and the address does not say who can see the dataset.
    logging.getLogger(__name__).warning("%s", uploaded)
    return uploaded.address


def checked_settings(settings: Settings) -> Settings:
    if not isinstance(settings, PlanningSettings | ExitSettings):
        raise SettingsError(
            "settings", f"use PlanningSettings or ExitSettings, not {type(settings).__name__}"
        )
    return settings


def _opened(dataset: Any) -> Any:
    return open_dataset(dataset) if isinstance(dataset, str | PathLike) else dataset


def _located(location: "Location | Dataset") -> tuple[Path, Store | None]:
    from maze_explorer.datasets import hub
    from maze_explorer.datasets.folder import no_such_path, refuse_near_miss, refuse_partial_download

    path = user_path("location", getattr(location, "folder", location))
    try:
        if path.exists():
            refuse_near_miss(path)
            refuse_partial_download(path if path.is_dir() else path.parent)
            return path, None
    except OSError as error:
        raise DataError(path, f"cannot be read: {error.strerror}") from None
    if isinstance(location, str) and hub.is_hub_address(location):
        store = hub.open_store(location)
        return store.path, store
    raise DataError(path, no_such_path(path))
