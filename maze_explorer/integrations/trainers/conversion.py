"""Writing a dataset as one Parquet file for each split, in a trainer's format."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike
from pathlib import Path

from maze_explorer.api import Dataset, Location, open_dataset
from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.staging import staged_files
from maze_explorer.errors import SettingsError, require_extra
from maze_explorer.integrations.trainers import DATASET_FORMATS
from maze_explorer.integrations.trainers.formats import FORMATS, Format, Row, Setup
from maze_explorer.integrations.trainers.lengths import Lengths
from maze_explorer.maze.picture import png_bytes
from maze_explorer.planning.dataset.conversion import convert_dataset
from maze_explorer.planning.dataset.opening import PlanningDataset
from maze_explorer.processes.workers import Progress, no_progress, usable_cores
from maze_explorer.prompting.options import PromptOptions
from maze_explorer.prompting.prompt import ChatPrompt
from maze_explorer.task_interface import require_rows
from maze_explorer.tasks import task_of
from maze_explorer.validation import one_of, user_path

# Readers load a whole row group at a time.
_TEXT_ROWS_A_GROUP = 1000
_PICTURES_A_GROUP = 50
_FOR_EVALUATION = (
    "# This dataset has no train split, so it is for evaluation. There is no config to train on it."
)
"""A comment in each trainer's language."""
_Picture = tuple[bytes | None, int]


@dataclass(frozen=True)
class Conversion:
    files: Mapping[str, Path]
    """By split."""
    config: str
    """The lines that the trainer's config needs. Empty for a format that is no trainer's."""


def convert(
    dataset: "Location | Dataset",
    to: str,
    folder: Location,
    *,
    show: str | None = None,
    answer: str | None = None,
    system: str | None = None,
    template: Location | None = None,
    shots: int = 0,
    prompt_variant: str | None = None,
    point_scale: str | None = None,
    point_order: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Conversion:
    """Write `<split>.parquet` for verl, easyr1 or trl, or a planning dataset as jsonl, hrm or maze-dataset.

    `progress(done, total)` may cancel it by raising.
    """
    to, target = one_of("to", to, (*FORMATS, *DATASET_FORMATS)), user_path("folder", folder)
    source = open_dataset(dataset) if isinstance(dataset, str | PathLike) else dataset
    require_rows(source)
    task, report = task_of(source), progress or no_progress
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
    if to in DATASET_FORMATS:
        if not isinstance(source, PlanningDataset):
            raise SettingsError("to", f"{to} holds planning datasets only")
        options.refuse(f"{to} holds no prompts")
        return Conversion(convert_dataset(source, to, target, overwrite, report), "")
    require_extra("pyarrow", "parquet", "Writing Parquet files")
    trainer = FORMATS[to]
    if not trainer.takes_turns:
        options.refuse(f"{to} takes one message for each row", "system", "shots")
    splits = {split: task.chat_prompts(source, split, options) for split in source.splits}
    lengths, done, total = Lengths(), 0, sum(map(len, splits.values()))
    with staged_files(target, overwrite=overwrite, names=list(map(_file_name, SPLITS))) as staging:
        report(done, total)
        for split, prompts in splits.items():
            groups = _row_groups(task.name, split, prompts, lengths)
            with closing(groups), closing(_write(staging / _file_name(split), trainer, groups)) as counts:
                for count in counts:
                    report(done := done + count, total)
    files = {split: target.absolute() / _file_name(split) for split in splits}
    if "train" not in files:
        return Conversion(files, _FOR_EVALUATION)
    setup = Setup(
        files["train"], files.get("validation"), len(splits["train"]), lengths.prompt, lengths.reply
    )
    return Conversion(files, trainer.config(setup))


def _file_name(split: str) -> str:
    return f"{split}.parquet"


def _row_groups(
    task: str, split: str, prompts: Sequence[ChatPrompt], lengths: Lengths
) -> Generator[list[Row], None, None]:
    has_pictures, rest, start = prompts[0].picture is not None, iter(prompts), 0
    size = max(1, (_PICTURES_A_GROUP if has_pictures else _TEXT_ROWS_A_GROUP) // (1 + len(prompts[0].shots)))
    of_shots: dict[str, _Picture] = {}
    # Pillow lets other threads run while it decodes and encodes.
    with ThreadPoolExecutor(usable_cores()) as pool:
        while group := list(islice(rest, size)):
            pictures = pool.map(_rgb_png, group) if has_pictures else map(_rgb_png, group)
            rows = []
            for index, (prompt, own) in enumerate(zip(group, pictures, strict=True), start):
                for shot in prompt.shots:
                    if shot.ground_truth not in of_shots:
                        of_shots[shot.ground_truth] = _rgb_png(shot)
                pngs, pixels = zip(*(of_shots[shot.ground_truth] for shot in prompt.shots), own, strict=True)
                lengths.add(prompt, sum(pixels))
                rows.append(Row(task, split, index, prompt, list(filter(None, pngs))))
            start += len(rows)
            yield rows


def _rgb_png(prompt: ChatPrompt) -> _Picture:
    """With its number of pixels. EasyR1 resizes before it converts, which would roughen a palette picture."""
    if prompt.picture is None:
        return None, 0
    picture = prompt.picture()
    return png_bytes(picture, 3), picture.width * picture.height


def _write(path: Path, trainer: Format, groups: Iterator[list[Row]]) -> Generator[int, None, None]:
    """Yields the number of rows in each group that it has written."""
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    values = (list(map(trainer.columns, rows)) for rows in groups)
    tables = (pyarrow.Table.from_pylist(each, metadata=trainer.metadata(each[0])) for each in values)
    first = next(tables)
    with ParquetWriter(path, first.schema, compression="zstd") as writer:
        for table in chain([first], tables):
            writer.write_table(table)
            yield len(table)
