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
_SEED = re.compile(
    r"(?<![a-z])(?:(data|dataset|split|eval|(?<![\w-])maze)[ _.-])?seed[ _=-]?(\d{1,19})(?!\d)", re.IGNORECASE
)
"""With one of these words, it is no training seed."""
_EDGES = " _-=.,()"
_SPLITS = {"val": "validation", "valid": "validation", "validation": "validation", "test": "test"}
_SPLIT_WORD = re.compile(r"(?<![a-z])(?:val|valid|validation|test)(?![a-z])")
_PLAIN_WORD = re.compile(
    r"(?:generated_|all_)?pred(?:iction)?s?|outputs?|results?|logs?|samples|replies|responses|generations|completions"
    r"|checkpoints?|eval|val|valid|validation|test",
    re.IGNORECASE,
)
_START_OF_JOB = re.compile(rf"runs|{_TIME.pattern}|\d\d(?:\d\d)?-\d\d-\d\d|version_\d+")
"""xlm-core, Hydra and Lightning give each start a folder, and the job's name says more."""
_LAST_SPLIT = re.compile(rf"(?is)(.*)(?:{_SPLIT_WORD.pattern}|(?<=predictions/)train)")
UNNAMED_MODEL = "model"


@dataclass(frozen=True)
class LogName:
    """The checkpoints of one model, seed and split have the same `series`: their path without the step."""

    series: tuple[str, ...]
    step: int | None
    split: str | None
    is_split_sure: bool = False
    """It follows `predictions/`, as xlm-core writes it."""

    @property
    def seed(self) -> int | None:
        return without_seed("/".join(self.series))[1]

    @classmethod
    def of(cls, parts: Sequence[str], telling: int = 4) -> "LogName":
        """Only the last `telling` parts can give the step: a project may live in a folder called step1."""
        parts = [*parts[:-1], SUFFIX.sub("", parts[-1])]
        # What stands above a seed's checkpoints names the model, even if it looks like a step or a metric.
        seeded = max((at for at, part in enumerate(parts, 1) if without_seed(part)[1] is not None), default=0)
        if 0 < seeded < len(parts) and _without_step(parts[seeded:])[0] is not None:
            steps_from = max(seeded, len(parts) - telling)
        else:
            steps_from = max(0, len(parts) - telling)
        above, own = parts[:steps_from], parts[steps_from:]
        step, own = _without_step(own)
        sure = _split_after_predictions(parts)
        words = _SPLIT_WORD.findall("/".join([*above[max(0, len(parts) - telling) :], *own]).lower())
        split = sure or (_SPLITS[words[-1]] if words else None)
        return cls(tuple(filter(None, [*above, *own])), step, split, bool(sure))


def without_seed(text: str) -> tuple[str, int | None]:
    """Of a name or a path. The last seed in it counts."""
    found = [each for each in _SEED.finditer(text) if not each[1]]
    if not found:
        return text, None
    before, after = text[: found[-1].start()].rstrip(_EDGES), text[found[-1].end() :]
    return before + (after.lstrip(_EDGES) if before[-1:] in ("", "/") else after), int(found[-1][2])


def _without_step(parts: Sequence[str]) -> tuple[int | None, list[str]]:
    """Only what changes between checkpoints is taken out. Another number may tell models apart."""
    for pattern in _STEPS:
        if found := [match for part in parts for match in pattern.finditer(part)]:
            step = _step_of(found[-1])
            same = "|".join(re.escape(match[0]) for match in found if _step_of(match) == step)
            rest = [re.sub(rf"(?:{same})(?!\d)", "", part) for part in parts]
            # Above the step, a number such as reward_scale=10 is a setting.
            top = next(at for at, part in enumerate(parts) if part != rest[at] or _EPOCH.match(part))
            rest[top:] = [_METRIC.sub("", _EPOCH.sub("", part)) for part in rest[top:]]
            return step, [_TIME.sub("", part).strip(_EDGES) for part in rest]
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
    """For each series, the parts of its path that tell it from other models. Seeds and splits share them."""
    every = {log.series: log for log in logs}
    trials = {series: (log.seed, log.split or "test") for series, log in every.items()}
    has_splits = len({split for _, split in trials.values()}) > 1
    paths = {series: without_seed("/".join(series))[0] for series in trials}
    if has_splits:
        paths |= {each: _LAST_SPLIT.sub(r"\1", paths[each], count=1) for each in paths if every[each].split}
    for skipped in ((_PLAIN_WORD, _START_OF_JOB), (_PLAIN_WORD,), ()):
        words = {series: _words(path, skipped) for series, path in paths.items()}
        if len({(words[series], trial) for series, trial in trials.items()}) == len(trials):
            break
    short = _telling_parts(set(words.values()))
    names: dict[tuple[str, ...], str] = {}
    for series, trial in trials.items():
        rivals = [name for other, name in names.items() if trials[other] == trial]
        names[series] = free_name(short[words[series]], rivals)
    return names


def _words(path: str, skipped: Sequence[re.Pattern[str]]) -> tuple[str, ...]:
    parts = (part.strip(" _-.") for part in path.split("/"))
    return tuple(part for part in parts if part and not any(each.fullmatch(part) for each in skipped))


def _telling_parts(paths: Collection[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    shared = {part for path in paths for part in path if all(part in other for other in paths)}
    own = {path: [part for part in path if part not in shared] or list(path[-1:]) for path in paths}
    for chosen in (slice(1), slice(-1, None), slice(None)):
        names = {path: "/".join(parts[chosen]).strip("/") or UNNAMED_MODEL for path, parts in own.items()}
        if len(set(names.values())) == len(names):
            break
    return names


def run_name(model: str, step: int | None, seed: int | None = None, split: str | None = None) -> str:
    """`split` is given where the model has several."""
    name = model + f" seed={seed}" * (seed is not None) + f" ({split})" * (split not in (None, "test"))
    return name if step is None else f"{name} step {step}"


def free_name(name: str, taken: Collection[str]) -> str:
    names = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(text for text in names if text not in taken)
