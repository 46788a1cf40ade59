"""xlm-core's dataset manager for a local folder. Only Hydra imports this, from inside xlm-core."""

import glob
from pathlib import Path
from typing import Any

import datasets
from xlm.datamodule import DatasetManager

from maze_explorer.datasets.folder import refuse_incomplete
from maze_explorer.errors import DataError


class FolderDatasetManager(DatasetManager):
    """Reads `<folder>/<split>.jsonl`, where the split is the last part of `full_name`.

    xlm-core's own managers take a Hub id or CSV files.
    """

    def __init__(self, *args: Any, folder: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.folder = Path(folder).expanduser()

    def _download(self, num_proc: int | None = None) -> Any:
        refuse_incomplete(self.folder)
        file = self.folder / f"{self._split_to_download}.jsonl"
        if not file.is_file() or file.stat().st_size == 0:
            advice = "Write the dataset with `maze-explorer generate`, or set `folder` in its config"
            raise DataError(file, f"missing or empty. {advice}")
        # Unlike load_dataset("json"), this reports no download to Hugging Face.
        return datasets.Dataset.from_json(glob.escape(str(file)))
