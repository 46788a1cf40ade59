"""Finding a model's logs among the files of a training run."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from maze_explorer.datasets.folder import is_dataset_file
from maze_explorer.errors import DataError
from maze_explorer.runs.logs.names import SUFFIX, LogName, free_name, model_names, run_name
from maze_explorer.runs.logs.verdict_files import further_fields
from maze_explorer.validation import is_folder

MAX_LOGS = 5000
MAX_FOLDERS = 50_000

_OTHER_FOLDERS = {"__pycache__", "node_modules", "site-packages", "wandb", "tensorboard", "mlruns"}
_OTHER_NAME = (
    r"metrics|config|hparams|args|tokenizer|vocab|merges|(?:special|added)_tokens|trainer_\w+|requirements"
)
_OTHER_FILES = re.compile(rf"^(?:{_OTHER_NAME})(?:_config|_map)?\.|\.index\.|\.verdicts\.json$", re.I)
_AMBIGUOUS_FILES = re.compile(rf"(?<![a-z])(?:{_OTHER_NAME}|verdicts)(?![a-z])", re.IGNORECASE)
"""Only their content can show that they are logs."""
_LOG_FILES = re.compile(
    r"\.(?:jsonl|ndjson)|(?:step|ckpt|checkpoint)[ _=-]?\d"
    r"|(?<![a-z])(?:pred(?:iction)?s?|replies|responses|generations|completions)(?![a-z])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Log:
    path: Path
    name: str
    model: str
    step: int | None
    series: tuple[str, ...]
    split: str | None
    """The one that its path names."""
    was_named: bool
    """By the user, and not found in a folder."""


@dataclass(frozen=True)
class Search:
    """`logs` are ordered by model and step. `problems` are of what could not be searched."""

    logs: Sequence[Log]
    problems: Sequence[DataError]


def find_logs(
    paths: Sequence[Path], holds_outputs: Callable[[Path], bool], within: Path | None = None
) -> Search:
    """Files count as they are, and folders are searched. No link that leaves `within` is followed."""
    problems: list[DataError] = []
    found: dict[str, tuple[Path, LogName, bool]] = {}
    for given in paths:
        if not is_folder(given):
            found.setdefault(os.path.realpath(given), (given, LogName.of(_parts(given)), True))
            continue
        files = [path for path in _files(given, within, problems) if _is_log(path, holds_outputs, problems)]
        if not files:
            kinds = "JSONL, JSON, CSV, TSV, Parquet, text or .npy"
            problems.append(DataError(given, f"holds no logs. A log is a model's outputs as {kinds}"))
        for path in files:
            name = LogName.of(_parts(path), max(2, len(path.relative_to(given).parts) + 1))
            found.setdefault(os.path.realpath(path), (path, name, False))
    return Search(_named(list(found.values())), problems)


def _parts(path: Path) -> tuple[str, ...]:
    return Path(os.path.normpath(path.absolute())).parts[1:] or ("",)


def _files(folder: Path, within: Path | None, problems: list[DataError]) -> Iterator[Path]:
    def refused(error: OSError) -> None:
        problems.append(DataError(error.filename, f"cannot be read: {error.strerror}"))

    def may_read(path: Path) -> bool:
        if within is None or not path.is_symlink() or Path(os.path.realpath(path)).is_relative_to(within):
            return True
        problems.append(DataError(path, f"is a link that leaves {within}, so it was passed over"))
        return False

    seen: set[str] = set()
    files = 0
    for parent, folders, names in os.walk(folder, onerror=refused, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        inner = (Path(parent, name) for name in folders if name[0] != "." and name not in _OTHER_FOLDERS)
        # A link such as `latest` must not name the logs of the folder that it points to.
        folders[:] = [path.name for path in sorted(filter(may_read, inner), key=_links_last)]
        wanted = (name for name in names if SUFFIX.search(name) and name[0] != ".")
        listed = [Path(parent, name) for name in wanted if not _OTHER_FILES.search(name)]
        files += len(listed)
        if files > MAX_LOGS or len(seen) > MAX_FOLDERS:
            limit = f"{MAX_LOGS:,} files that may be logs" if files > MAX_LOGS else f"{MAX_FOLDERS:,} folders"
            raise DataError(folder, f"holds more than the limit of {limit}. Give a folder within it")
        yield from sorted(filter(may_read, listed), key=_links_last)


def _links_last(path: Path) -> tuple[bool, str]:
    return path.is_symlink(), path.name


def _is_log(path: Path, holds_outputs: Callable[[Path], bool], problems: list[DataError]) -> bool:
    if _is_copy(path) or is_dataset_file(path):
        return False
    if (further := further_fields(path, rows=1)) is not None:
        if further:
            problems.append(DataError(path, "holds verdicts with further fields, so it was passed over"))
        return False
    is_named_as_one = _LOG_FILES.search(path.name) and not _AMBIGUOUS_FILES.search(path.name)
    return bool(is_named_as_one) or holds_outputs(path)


def _is_copy(path: Path) -> bool:
    """xlm-core writes each log a second time, with its metrics."""
    return (
        path.match("results_*.json")
        and path.with_name(f"{path.stem.removeprefix('results_')}.jsonl").exists()
    )


def _named(found: Sequence[tuple[Path, LogName, bool]]) -> list[Log]:
    models = model_names(name for _, name, _ in found)
    file_names = Counter(path.name for path, *_ in found)
    # A folder that is merely called test names no split, unless it stands beside one that does.
    has_others = any(name.split not in (None, "test") for _, name, _ in found)
    logs: dict[str, Log] = {}
    for path, name, was_named in sorted(found, key=lambda each: order(models[each[1].series], each[1].step)):
        model = models[name.series]
        title = path.name if was_named and file_names[path.name] == 1 else run_name(model, name.step)
        title = free_name(title, logs)
        split = name.split if name.is_split_sure or has_others else None
        logs[title] = Log(path, title, model, name.step, name.series, split, was_named)
    return list(logs.values())


def order(model: str, step: int | None) -> tuple[str, bool, int]:
    """Numbers in a name sort as numbers. A log without a step, such as the final model's, comes last."""
    return re.sub(r"\d+", lambda number: number[0].zfill(15), model), step is None, step or 0
