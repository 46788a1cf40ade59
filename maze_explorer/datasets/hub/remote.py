"""Which files of a repository are a dataset's own."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.folder import (
    EXITS_MANIFEST,
    MANIFESTS,
    PICTURE_NAME,
    PLANNING_MANIFEST,
    recorded_digests,
)
from maze_explorer.datasets.text import read_json
from maze_explorer.errors import DataError

# As `push_to_hub` names them. Its older releases add a fingerprint.
SHARD = re.compile(rf"data/(?P<split>{'|'.join(SPLITS)})-(?P<index>\d+)-of-(?P<count>\d+)(-\w+)?\.parquet")


@dataclass(frozen=True)
class Revision:
    """One commit of a repository. Files that must be read are downloaded into `folder`."""

    api: Any
    repo_id: str
    sha: str
    folder: Path

    @cached_property
    def names(self) -> set[str]:
        return set(self.api.list_repo_files(self.repo_id, repo_type="dataset", revision=self.sha))

    @cached_property
    def digests(self) -> dict[str, str]:
        """What the manifests record. A damaged manifest records nothing, and its reader will say so."""
        digests: dict[str, str] = {}
        for name in self.names.intersection(MANIFESTS):
            try:
                digests |= recorded_digests(read_json(self.download(name)))
            except DataError:
                continue
        return digests

    def download(self, name: str) -> Path:
        options = {"repo_type": "dataset", "revision": self.sha, "local_dir": self.folder}
        return Path(self.api.hf_hub_download(self.repo_id, name, **options))

    def record_files(self) -> set[str]:
        """The manifests and the JSONL files."""
        names = []
        if PLANNING_MANIFEST in self.names:
            names += [PLANNING_MANIFEST, *(f"{split}.jsonl" for split in SPLITS)]
        if EXITS_MANIFEST in self.names:
            names.append(EXITS_MANIFEST)
            for split in SPLITS:
                names += [f"traces/{split}.jsonl", f"{split}/metadata.jsonl"]
        return self.names.intersection(names)

    def shards(self) -> set[str]:
        """The Parquet files of a dataset that xlm-core pushed."""
        return set(filter(SHARD.fullmatch, self.names)) if PLANNING_MANIFEST in self.names else set()

    def pictures(self) -> set[str]:
        listed = set()
        for split in SPLITS:
            if (metadata := f"{split}/metadata.jsonl") in self.record_files():
                found = PICTURE_NAME.findall(self.download(metadata).read_bytes())
                listed |= {f"{split}/{name.decode()}" for name in found}
        return self.names & listed

    def companions(self) -> set[str]:
        """The card and a preview, which a manifest names."""
        return {name for name in self.digests if name in self.names and "/" not in name} - self.record_files()
