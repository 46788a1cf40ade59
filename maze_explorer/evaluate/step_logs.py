"""The logs that an evaluator writes. The first line says how they are read, and which rows they answer."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import orjson

from maze_explorer.datasets.text import stamp_of
from maze_explorer.datasets.whole_file import OutputFile, writing
from maze_explorer.errors import DataError, OverwriteError
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.record import Records, as_json
from maze_explorer.runs.scorer import Scorer

Line = Mapping[str, Any]

HEADER = "evaluator"
_OWN_FOLDER = "Each process needs a log_dir of its own, such as seed=1/rank0"
_JSON = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS


def fingerprint(scorer: Scorer, split: str) -> str:
    return f"{zlib.crc32(' '.join(map(str, scorer.questions(split))).encode()):08x}"


def header_of(reading: Reading, rows: str) -> Line:
    """The first line's further field. `rows` is the split's fingerprint."""
    return {HEADER: {"reading": reading.options, "rows_crc32": rows}}


def logged_reading(records: Records, scorer: Scorer, given: Reading) -> Reading | None:
    """What the user gave, and then what the log records. None for any other file."""
    first = records.head[0].value if records.head else None
    header = first.get(HEADER) if isinstance(first, dict) else None
    if not (
        isinstance(first, dict)
        and isinstance(header, dict)
        and isinstance(header.get("reading"), dict)
        and "rows_crc32" in header
    ):
        return None
    del first[HEADER]  # It is no output, and no field of the user's.
    reading = given.completed(**vars(Reading.of(header["reading"])))
    if (split := str(reading.split)) not in scorer.stated_sizes or header["rows_crc32"] != fingerprint(
        scorer, split
    ):
        problem = f"answers other rows than this dataset's {split} split. Use those that it was made on"
        raise DataError(records.name, problem)
    return reading


class StepLogs:
    """One split's. All calls of a step go into one file, which is whole at every moment."""

    def __init__(self, log_dir: Path, split: str, *, overwrite: bool) -> None:
        self._folder, self._overwrite = log_dir / "predictions" / split, overwrite
        self._step: int | None = None
        self._lines: list[bytes] = []
        self._answered: Counter[int] = Counter()
        with writing(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
        # A test split is often scored again after training. Any other starts again with the training itself.
        others = () if split == "test" else self._folder.parent.glob("*/step=*.jsonl")
        self._earlier = {path: stamp_of(path) for path in others}

    def write(self, step: int, lines: Sequence[Line], rows: Sequence[int], header: Line) -> None:
        """A row that comes again is a further sample."""
        path = self._folder / f"step={step}.jsonl"
        if self._step is None:
            self._clear_from(step)
        if step != self._step:
            if path.exists():
                raise DataError(path, f"exists already. Finish one step before the next. {_OWN_FOLDER}")
            self._step, self._lines, self._answered = step, [], Counter()
        for line, row in zip(lines, rows, strict=True):
            more = {"sample": self._answered[row]} if self._answered[row] else {} if self._lines else header
            self._lines.append(orjson.dumps({**more, **line}, as_json, _JSON))
            self._answered[row] += 1
        with OutputFile("log_dir", path, [".jsonl"]).replacing() as file:
            file.writelines(self._lines)

    def _clear_from(self, step: int) -> None:
        """An earlier run's later steps would pass for this run's, and one of them could be chosen as best."""
        if not (later := _from(step, self._folder.iterdir())):
            return
        if not self._overwrite:
            last = max(later.values())
            problem = f"holds logs up to step {last}. {_OWN_FOLDER}. For an earlier run's, use another"
            raise OverwriteError(self._folder, problem)
        unchanged = (path for path, stamp in self._earlier.items() if stamp_of(path) == stamp)
        with writing(self._folder):
            for path in later | _from(step, unchanged):
                path.unlink(missing_ok=True)


def _from(step: int, paths: Iterable[Path]) -> dict[Path, int]:
    names = {path: re.fullmatch(r"step=(\d+)\.jsonl", path.name) for path in paths}
    return {path: int(name[1]) for path, name in names.items() if name and int(name[1]) >= step}
