"""The Parquet shards that `push_to_hub` writes, as one JSONL file for each split."""

from collections.abc import Collection, Iterator
from pathlib import Path

import orjson

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.hub.remote import SHARD
from maze_explorer.errors import DataError, require_extra


def shards_to_jsonl(repo_id: str, folder: Path, shards: Collection[str]) -> None:
    for split in SPLITS:
        if names := _in_order(repo_id, split, shards):
            with (folder / f"{split}.jsonl").open("wb") as file:
                for name in names:
                    file.writelines(_lines(folder / name, f"{repo_id}/{name}"))


def _in_order(repo_id: str, split: str, shards: Collection[str]) -> list[str]:
    matches = [match for name in shards if (match := SHARD.fullmatch(name)) and match["split"] == split]
    matches.sort(key=lambda match: int(match["index"]))
    for position, match in enumerate(matches):
        if (int(match["index"]), int(match["count"])) != (position, len(matches)):
            raise DataError(repo_id, f"the {split} shards in data/ are incomplete, or from several uploads")
    return [match.string for match in matches]


def _lines(path: Path, source: str) -> Iterator[bytes]:
    pyarrow = require_extra("pyarrow", "hub", "Reading Parquet files")
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as shard:
            for batch in shard.iter_batches(batch_size=2048):
                for row in batch.to_pylist():
                    yield orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)
    except (pyarrow.ArrowException, OSError, orjson.JSONEncodeError) as error:
        raise DataError(source, f"not a readable Parquet file of maze rows ({error})") from error
