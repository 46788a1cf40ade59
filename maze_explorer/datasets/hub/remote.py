"""One commit of a repository, and which of its files are a dataset's own."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.card import Card
from maze_explorer.datasets.folder import CARD, MANIFESTS, PICTURE_NAME, recorded_digests, sha256_of
from maze_explorer.datasets.layout import LAYOUTS, Layout, layout_of
from maze_explorer.datasets.text import read_json
from maze_explorer.errors import DataError

OWN_SHARDS = "shards"
"""Our Parquet files lie apart from those of `push_to_hub`, in data/, so that a card shows who wrote last."""
# Older releases of `push_to_hub` add a fingerprint.
SHARD = re.compile(
    rf"(?P<folder>data|{OWN_SHARDS})/(?P<split>{'|'.join(SPLITS)})"
    r"-(?P<index>\d+)-of-(?P<count>\d+)(-\w+)?\.parquet"
)
_PAPERWORK = re.compile(r"\.git\w+|(README|LICEN[CS]E)(\.md|\.txt)?")


@dataclass(frozen=True)
class Revision:
    """Files that must be read are downloaded into the client's cache."""

    api: Any
    repo_id: str
    sha: str

    @cached_property
    def _files(self) -> dict[str, Any]:
        tree = self.api.list_repo_tree(self.repo_id, repo_type="dataset", revision=self.sha, recursive=True)
        return {entry.path: entry for entry in tree if hasattr(entry, "size")}

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Each file's bytes, by its name."""
        return {name: entry.size for name, entry in self._files.items()}

    @cached_property
    def layout(self) -> Layout | None:
        return layout_of(self.sizes)

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """A damaged one records nothing, and the dataset's reader will say so."""
        try:
            manifest = read_json(self.download(self.layout.manifest)) if self.layout else {}
        except DataError:
            return {}
        return manifest if isinstance(manifest, dict) else {}

    @property
    def digests(self) -> dict[str, str]:
        return recorded_digests(self.manifest)

    @cached_property
    def card(self) -> Card:
        return Card.read(self.download(CARD), f"{self.repo_id}/{CARD}") if CARD in self.sizes else Card()

    def download(self, name: str) -> Path:
        return Path(self.api.hf_hub_download(self.repo_id, name, repo_type="dataset", revision=self.sha))

    def holds(self, name: str, path: Path) -> bool:
        """Whether the file `name` has the bytes of `path`. The Hub's digests tell, with no download."""
        entry = self._files.get(name)
        if entry is None or entry.size != path.stat().st_size:
            return False
        if entry.lfs:
            return bool(entry.lfs.sha256 == sha256_of(path))
        git_blob = b"blob %d\0" % entry.size + path.read_bytes()
        return bool(entry.blob_id == hashlib.sha1(git_blob, usedforsecurity=False).hexdigest())

    def is_as_pushed(self) -> bool:
        """Whether its rows still have their recorded digests, and no other tool has added any."""
        own = self.shards() if self.layout and self.layout.has_pictures else set()
        if self.listed_pictures() or self.shards() - {name for name in own if name.startswith(OWN_SHARDS)}:
            return False
        return all(
            self._sha256(name) == self.digests.get(name) for name in self.record_files() - {*MANIFESTS}
        )

    def _sha256(self, name: str) -> str:
        return lfs.sha256 if (lfs := self._files[name].lfs) else sha256_of(self.download(name))

    def data_files(self) -> set[str]:
        """Other tools' files too: a push would keep them, but its card would hide them from `datasets`."""
        return {name for name in self.sizes if not _PAPERWORK.fullmatch(name)}

    def record_files(self) -> set[str]:
        """The manifests and the JSONL files."""
        own = {name for layout in LAYOUTS if layout.manifest in self.sizes for name in layout.files}
        return own & self.sizes.keys()

    def shards(self) -> set[str]:
        return set(filter(SHARD.fullmatch, self.sizes)) if self.layout else set()

    def pictures_in(self, split: str) -> list[str]:
        """Earlier releases uploaded each picture as a file."""
        return [name for name in self.sizes if name.startswith(f"{split}/") and name.endswith(".png")]

    def listed_pictures(self) -> set[str]:
        """The picture files that a row names. Any other is the user's."""
        listed: set[str] = set()
        for split in SPLITS:
            if self.layout and (rows := self.layout.rows(split)) in self.sizes and self.pictures_in(split):
                found = PICTURE_NAME.findall(self.download(rows).read_bytes())
                listed |= {f"{split}/{name.decode()}" for name in found}
        return listed & self.sizes.keys()

    def companions(self) -> set[str]:
        """What else the manifest names, such as a preview. The card is not among them."""
        named = {name for name in self.digests if name in self.sizes and "/" not in name}
        return named - self.record_files() - {CARD}
