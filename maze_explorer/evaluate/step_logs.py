"""The logs that an evaluator writes. The first line says how they are read, and which rows they answer."""

import re
import zlib
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any

import orjson

from maze_explorer.datasets.whole_file import OutputFile, writing
from maze_explorer.errors import DataError, OverwriteError
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.record import Records, as_json
from maze_explorer.runs.scorer import Scorer

HEADER = "evaluator"
_JSON = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS


def fingerprint(scorer: Scorer, split: str) -> str:
    return f"{zlib.crc32(' '.join(map(str, scorer.questions(split))).encode()):08x}"


def with_header(lines: Iterable[Mapping[str, Any]], reading: Reading, rows: str) -> list[Mapping[str, Any]]:
    """`rows` is the split's fingerprint."""
    first, *rest = lines
    return [{**first, HEADER: {"reading": reading.options, "rows_crc32": rows}}, *rest]


def logged_reading(records: Records, scorer: Scorer, given: Reading) -> Reading | None:
    """What the user gave, and then what the log records. None for any other file."""
    first = records.head[0].value if records.head else None
    header = first.get(HEADER) if isinstance(first, dict) else None
    if not (isinstance(header, dict) and isinstance(header.get("reading"), dict) and "rows_crc32" in header):
        return None
    reading = given.completed(**vars(Reading.of(header["reading"])))
    if (split := str(reading.split)) not in scorer.stated_sizes or header["rows_crc32"] != fingerprint(
        scorer, split
    ):
        problem = f"answers other rows than this dataset's {split} split. Use those that it was made on"
        raise DataError(records.name, problem)
    return reading


class StepLogs:
    """One split's. The batches of a step go into one file, which is whole at every moment."""

    def __init__(self, log_dir: Path, split: str, *, overwrite: bool) -> None:
        self._folder, self._overwrite = log_dir / "predictions" / split, overwrite
        self._step: int | None = None
        self._lines: dict[Hashable, Mapping[str, Any]] = {}
        with writing(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)

    def write(
        self, step: int, lines: Mapping[Hashable, Mapping[str, Any]], reading: Reading, rows: str
    ) -> None:
        """A line replaces the one of this step that had its key."""
        if self._step is None:
            self._clear_from(step)
        kept = {**(self._lines if step == self._step else {}), **lines}
        with OutputFile("log_dir", self._folder / f"step={step}.jsonl", [".jsonl"]).replacing() as file:
            file.writelines(
                orjson.dumps(line, as_json, _JSON) for line in with_header(kept.values(), reading, rows)
            )
        self._step, self._lines = step, kept

    def _clear_from(self, step: int) -> None:
        """An earlier run's later steps would pass for this run's, and one of them could be chosen as best."""
        names = (re.fullmatch(r"step=(\d+)\.jsonl", path.name) for path in self._folder.iterdir())
        later = {int(name[1]): name[0] for name in names if name and int(name[1]) >= step}
        if later and not self._overwrite:
            problem = f"holds an earlier run's logs, up to step {max(later)}. Use another log_dir"
            raise OverwriteError(self._folder, problem)
        with writing(self._folder):
            for name in later.values():
                (self._folder / name).unlink()
