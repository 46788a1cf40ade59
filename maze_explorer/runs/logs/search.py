"""Finding a model's logs among the files of a training run."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from maze_explorer.datasets.folder import is_dataset_file
from maze_explorer.datasets.text import Stamp, stamp_of
from maze_explorer.errors import DataError
from maze_explorer.outputs.files import HRM_SHARD
from maze_explorer.runs.logs.names import SUFFIX, LogName, free_name, model_names, run_name
from maze_explorer.runs.logs.verdict_files import further_fields
from maze_explorer.validation import is_folder

MAX_LOGS = 5000
MAX_FOLDERS = 50_000

_OTHER_FOLDERS = {"__pycache__", "node_modules", "site-packages", "wandb", "tensorboard", "mlruns"}
_OTHER_NAME = (
    r"metrics|config|hparams|args|tokenizer|vocab|merges|(?:special|added)_tokens|trainer_\w+|requirements"
)
_OTHER_FILES = re.compile(rf"^(?:{_OTHER_NAME})(?:_config|_map)?\.|\.index\.", re.I)
_AMBIGUOUS_FILES = re.compile(rf"(?<![a-z])(?:{_OTHER_NAME}|verdicts)(?![a-z])", re.IGNORECASE)
"""Only their content can show that they are logs."""
_OUTPUT_WORD = "(?<![a-z])(?:pred(?:iction)?s?|replies|responses|generations|completions)(?![a-z])"
_LOG_FILES = re.compile(
    rf"\.(?:jsonl|ndjson)|(?:step|ckpt|checkpoint)[ _=-]?\d|{_OUTPUT_WORD}", re.IGNORECASE
)
_WEIGHTS = re.compile(rf"(?!.*{_OUTPUT_WORD}).*\.(?:pt|npz)$", re.IGNORECASE)
_SHARD = re.compile(
    rf"{HRM_SHARD}|"
    r"[_.-]?(?:(?<![a-z])(?:rank|shard|part|worker|chunk|gpu|proc(?:ess)?|node)[ _=-]?\d+|\d+[_-]of[_-]\d+)",
    re.IGNORECASE,
)
_LAST_NUMBER = re.compile(
    r"(?<!step)(?<!epoch)(?<!ckpt)(?<!checkpoint)(?<!iter)[_.-](0|[1-9]\d{0,2})(?=\.[a-z.]+$)"
)


class NoLogsError(DataError):
    """Training may still write some."""


@dataclass(frozen=True)
class Log:
    path: Path
    name: str
    model: str
    step: int | None
    seed: int | None
    series: tuple[str, ...]
    split: str | None
    """The one that its path names."""
    was_named: bool
    """By the user, and not found in a folder."""
    shards: tuple[Path, ...]
    """Its files. `path` is the first."""

    @property
    def is_lone_shard(self) -> bool:
        return len(self.shards) == 1 and bool(_SHARD.search(self.path.name))

    @property
    def stamp(self) -> tuple[Stamp, ...]:
        return tuple(map(stamp_of, self.shards))


class _Found(NamedTuple):
    files: tuple[Path, ...]
    name: LogName
    telling: int
    """How many parts of its path may give its step."""
    was_named: bool


@dataclass(frozen=True)
class Search:
    """`logs` are ordered by model and step. `problems` are of what could not be searched."""

    logs: Sequence[Log]
    problems: Sequence[DataError]


def find_logs(
    paths: Sequence[Path],
    holds_outputs: Callable[[Path], bool],
    within: Path | None = None,
    are_shards: Callable[[tuple[Path, ...]], bool] = lambda _: False,
) -> Search:
    """Files count as they are, and folders are searched. No link that leaves `within` is followed."""
    problems: list[DataError] = []
    found: dict[str, _Found] = {}
    for given in paths:
        if not is_folder(given):
            found.setdefault(os.path.realpath(given), _Found((given,), LogName.of(_parts(given)), 4, True))
            continue
        files = [path for path in _files(given, within, problems) if _is_log(path, holds_outputs, problems)]
        if not files:
            kinds = "JSONL, JSON, CSV, TSV, Parquet, text or .npy"
            problems.append(NoLogsError(given, f"holds no logs. A log is a model's outputs as {kinds}"))
        for path in files:
            telling = max(2, len(path.relative_to(given).parts) + 1)
            found.setdefault(
                os.path.realpath(path), _Found((path,), LogName.of(_parts(path), telling), telling, False)
            )
    return Search(_named([*_with_shards_joined(found.values(), are_shards)]), problems)


def _with_shards_joined(
    found: Iterable[_Found], are_shards: Callable[[tuple[Path, ...]], bool]
) -> Iterator[_Found]:
    """Their names differ only by a rank, or by a last number that counts up from 0 or 1."""
    groups: dict[tuple[str, ...], list[_Found]] = {}
    for each in found:
        parts = _parts(each.files[0])
        common = (*parts[: -each.telling], *(_SHARD.sub("", part) for part in parts[-each.telling :]))
        groups.setdefault(
            common if common != parts else (*parts[:-1], _LAST_NUMBER.sub("", parts[-1])), []
        ).append(each)
    for common, group in groups.items():
        files = tuple(sorted((each.files[0] for each in group), key=lambda path: order(str(path), None)))
        numbers = sorted(int(last[1]) for path in files if (last := _LAST_NUMBER.search(path.name)))
        is_counted = _SHARD.search(str(files[0])) or numbers in (
            [*range(len(files))],
            [*range(1, len(files) + 1)],
        )
        if len(files) > 1 and is_counted and are_shards(files):
            yield group[0]._replace(files=files, name=LogName.of(common, group[0].telling))
        else:
            yield from group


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
        listed = [
            Path(parent, name) for name in wanted if not (_OTHER_FILES.search(name) or _WEIGHTS.match(name))
        ]
        files += len(listed)
        if files > MAX_LOGS or len(seen) > MAX_FOLDERS:
            limit = f"{MAX_LOGS:,} files that may be logs" if files > MAX_LOGS else f"{MAX_FOLDERS:,} folders"
            raise DataError(folder, f"holds more than the limit of {limit}. Give a folder within it")
        yield from sorted(filter(may_read, listed), key=_links_last)


def _links_last(path: Path) -> tuple[bool, str]:
    return path.is_symlink(), path.name


def _is_log(path: Path, holds_outputs: Callable[[Path], bool], problems: list[DataError]) -> bool:
    if _is_companion(path) or is_dataset_file(path):
        return False
    if (further := further_fields(path, rows=1)) is not None:
        if further - {"seed", "split"}:
            problems.append(DataError(path, "holds verdicts with further fields, so it was passed over"))
        return False
    is_named_as_one = _LOG_FILES.search(path.name) and not _AMBIGUOUS_FILES.search(path.name)
    is_log = bool(is_named_as_one) or holds_outputs(path)
    if not is_log and "verdicts" in path.name.lower():
        problems.append(DataError(path, "holds neither outputs nor our verdicts, so it was passed over"))
    return is_log


def _is_companion(path: Path) -> bool:
    """Of a log that is scored itself: xlm-core's second copy with its metrics, or a checker's verdicts."""
    found = re.fullmatch(r"results_(.+)\.json|(.+)\.verdicts\.json", path.name)
    endings = (".jsonl", ".jsonl.gz", ".npy") if found else ()
    return any(found and path.with_name((found[1] or found[2]) + each).exists() for each in endings)


def _named(found: Sequence[_Found]) -> list[Log]:
    models = model_names(each.name for each in found)
    file_names = Counter(each.files[0].name for each in found)
    # A folder that is merely called test names no split, unless it stands beside one that does.
    has_others = any(each.name.split not in (None, "test") for each in found)
    splits = Counter(model for model, _ in {(models[each.name.series], each.name.split) for each in found})
    titles = {
        name.series: run_name(model, None, name.seed, name.split if splits[model] > 1 else None)
        for _, name, *_ in found
        if (model := models[name.series])
    }
    logs: dict[str, Log] = {}
    for files, name, _, was_named in sorted(
        found, key=lambda each: order(titles[each.name.series], each.name.step)
    ):
        model, path = models[name.series], files[0]
        title = (
            path.name
            if was_named and file_names[path.name] == len(files) == 1
            else run_name(titles[name.series], name.step)
        )
        title = free_name(title, logs)
        split = name.split if name.is_split_sure or has_others else None
        logs[title] = Log(path, title, model, name.step, name.seed, name.series, split, was_named, files)
    return list(logs.values())


def order(model: str, step: int | None) -> tuple[str, bool, int]:
    """Numbers in a name sort as numbers. A log without a step, such as the final model's, comes last."""
    return re.sub(r"\d+", lambda number: number[0].zfill(15), model), step is None, step or 0
