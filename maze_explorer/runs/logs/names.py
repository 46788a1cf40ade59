"""What a log's path says: its training step, its split, and which model wrote it."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise

from maze_explorer.outputs.files import HRM_SHARD

SUFFIX = re.compile(
    rf"\.(?:jsonl?|ndjson|[ct]sv|txt|np[yz]|parquet|xlsx|pt)(?:\.gz)?$|{HRM_SHARD}", re.IGNORECASE
)

_NUMBER = r"(?P<number>\d{1,12}(?:\.\d{1,3}(?=k))?)(?P<thousands>k(?![a-z]))?(?!\d|\.\d)"
_EPOCH = re.compile(rf"(?<![a-z])epoch[ _=-]?{_NUMBER}", re.IGNORECASE)
_STEPS = (
    re.compile(rf"(?<![a-z])(?:global[_-]?)?(?:step|checkpoint|ckpt|iter(?:ation)?)[ _=-]?{_NUMBER}", re.I),
    _EPOCH,
    # These often count something else, as in warmup_steps=100.
    re.compile(rf"(?<![a-z_])steps[ _=-]?{_NUMBER}", re.IGNORECASE),
    re.compile(rf"(?<![a-z\d.]){_NUMBER}[_-]?steps(?![a-z])", re.IGNORECASE),
)
"""The surest first."""
_METRIC = re.compile(r"[_,-]?[a-z_]*(?:loss|acc|score|ppl|reward)[a-z_]*=\d+(?:\.\d+)?", re.IGNORECASE)
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T_][\d.:-]+")
_EDGES = " _-=.,()"
_SPLITS = {"val": "validation", "valid": "validation", "validation": "validation", "test": "test"}
_SPLIT_WORD = re.compile(r"(?<![a-z])(?:val|valid|validation|test)(?![a-z])")
_PLAIN_WORD = re.compile(
    r"(?:generated_|all_)?pred(?:iction)?s?|outputs?|results?|logs?|samples|replies|responses|generations|completions"
    r"|checkpoints?|eval|val|valid|validation|test",
    re.IGNORECASE,
)
_START_OF_JOB = re.compile(rf"runs|{_TIME.pattern}")
"""xlm-core logs to JOB/runs/TIME, and the job's name says more."""
UNNAMED_MODEL = "model"


@dataclass(frozen=True)
class LogName:
    """The checkpoints of one model on one split have the same `series`: their path without the step."""

    series: tuple[str, ...]
    step: int | None
    split: str | None
    is_split_sure: bool = False
    """It follows `predictions/`, as xlm-core writes it."""

    @classmethod
    def of(cls, parts: Sequence[str], telling: int = 4) -> "LogName":
        """Only the last `telling` parts can give the step: a project may live in a folder called step1."""
        parts = [*parts[:-1], SUFFIX.sub("", parts[-1])]
        above, own = parts[:-telling], parts[-telling:]
        step, own = _without_step(own)
        sure = _split_after_predictions(parts)
        words = _SPLIT_WORD.findall("/".join(own).lower())
        split = sure or (_SPLITS[words[-1]] if words else None)
        return cls(tuple(filter(None, [*above, *own])), step, split, bool(sure))


def _without_step(parts: Sequence[str]) -> tuple[int | None, list[str]]:
    """Only what changes between checkpoints is taken out. Another number may tell models apart."""
    for pattern in _STEPS:
        if found := [match for part in parts for match in pattern.finditer(part)]:
            step = _step_of(found[-1])
            same = "|".join(re.escape(match[0]) for match in found if _step_of(match) == step)
            rest = [re.sub(rf"(?:{same})(?!\d)", "", part) for part in parts]
            return step, [_METRIC.sub("", _TIME.sub("", _EPOCH.sub("", part))).strip(_EDGES) for part in rest]
    # verl names each log by its step alone, and TRL by a plain word and its step.
    if bare := re.fullmatch(rf"(?:({_PLAIN_WORD.pattern})[_-])?(\d{{1,12}})", parts[-1], re.ASCII | re.I):
        return int(bare[2]), [*parts[:-1], bare[1] or ""]
    return None, list(parts)


def _step_of(match: re.Match[str]) -> int:
    return round(float(match["number"]) * (1000 if match["thousands"] else 1))


def _split_after_predictions(parts: Sequence[str]) -> str | None:
    """Elsewhere, a folder called train is a job's and not a split's."""
    pairs = pairwise(part.lower() for part in parts[:-1])
    found = [name for parent, name in pairs if parent == "predictions" and name in (*_SPLITS, "train")]
    return _SPLITS.get(found[-1], "train") if found else None


def model_names(logs: Iterable[LogName]) -> dict[tuple[str, ...], str]:
    """A short name for each series, from the parts of its path that tell it from the others."""
    splits = {log.series: log.split for log in logs}
    for skipped in ((_PLAIN_WORD, _START_OF_JOB), (_PLAIN_WORD,), ()):
        words = {
            series: tuple(part for part in series if not any(each.fullmatch(part) for each in skipped))
            for series in splits
        }
        if len({(words[series], split) for series, split in splits.items()}) == len(splits):
            break
    short = _telling_parts(set(words.values()))
    names: dict[tuple[str, ...], str] = {}
    for series, split in splits.items():
        on_several = list(words.values()).count(words[series]) > 1 and split not in (None, "test")
        name = short[words[series]] + (f" ({split})" if on_several else "")
        names[series] = free_name(name, names.values())
    return names


def _telling_parts(paths: Collection[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    shared = {part for path in paths for part in path if all(part in other for other in paths)}
    own = {path: [part for part in path if part not in shared] or list(path[-1:]) for path in paths}
    for chosen in (slice(1), slice(-1, None), slice(None)):
        names = {path: "/".join(parts[chosen]).strip("/") or UNNAMED_MODEL for path, parts in own.items()}
        if len(set(names.values())) == len(names):
            break
    return names


def run_name(model: str, step: int | None) -> str:
    return model if step is None else f"{model} step {step}"


def free_name(name: str, taken: Collection[str]) -> str:
    names = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(text for text in names if text not in taken)
