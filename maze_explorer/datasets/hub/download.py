"""One commit of a Hub dataset as an ordinary folder, which fills from the client's cache as it is used.

That cache holds links, and pictures inside Parquet files, so it cannot serve as the folder. A hidden folder
lists each split's sources until everything is there. A split counts as fetched once its rows are in place.
"""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import orjson
from filelock import FileLock

from maze_explorer.datasets.folder import CARD, MANIFESTS, PENDING_DOWNLOADS
from maze_explorer.datasets.hub.cards import local_card
from maze_explorer.datasets.hub.client import OPENING, library, plain_failures
from maze_explorer.datasets.hub.remote import Revision
from maze_explorer.datasets.hub.sources import Sources, split_sources
from maze_explorer.datasets.hub.unpacking import convert_rows, records_for, unpack_pictures
from maze_explorer.datasets.layout import Layout, layout_of
from maze_explorer.datasets.store import LazyMapping, Store, T
from maze_explorer.datasets.whole_file import replacing
from maze_explorer.errors import DataError


def kept_store(repo_id: str, sha: str) -> "HubStore | None":
    """None unless this commit was opened before. It writes nothing, so a read-only cache works."""
    folder = _folder(repo_id, sha)
    if (layout := layout_of([path.name for path in folder.glob("*.json")])) is None:
        return None
    try:
        listed = orjson.loads((folder / PENDING_DOWNLOADS).read_bytes())
    except FileNotFoundError:
        return HubStore(folder, repo_id, sha, layout, None)
    return HubStore(folder, repo_id, sha, layout, {split: Sources(**each) for split, each in listed.items()})


def new_store(revision: Revision) -> "HubStore":
    """Fetch what describes the dataset, and list the sources of the rest."""
    repo_id, sha = revision.repo_id, revision.sha
    if (layout := revision.layout) is None:
        manifests = " nor ".join(MANIFESTS)
        raise DataError(repo_id, f"this Hub dataset holds no mazes: it has neither {manifests}")
    folder, sources = _folder(repo_id, sha), split_sources(revision, layout)
    # The manifest has a digest of an empty split's file too.
    others = revision.record_files() - {layout.rows(split) for split in sources}
    files = {name: b"" for name in others if not revision.sizes[name]}
    files |= {name: revision.download(name).read_bytes() for name in revision.companions()}
    if CARD in revision.sizes:
        files[CARD] = local_card(revision, layout, sources)
    files[PENDING_DOWNLOADS] = orjson.dumps(sources)
    # Last, because it marks the folder as opened.
    files[layout.manifest] = revision.download(layout.manifest).read_bytes()
    with _lock(folder):
        if store := kept_store(repo_id, sha):
            return store
        for name, content in files.items():
            with _placed(folder / name) as file:
                file.write(content)
    return HubStore(folder, repo_id, sha, layout, sources)


def foreign_store(revision: Revision, names: Sequence[str]) -> Store:
    """Another benchmark's files, which are small enough to fetch at once."""
    folder = _folder(revision.repo_id, revision.sha)
    for name in names:
        if not (folder / name).is_file():
            with revision.download(name).open("rb") as content, _placed(folder / name) as file:
                shutil.copyfileobj(content, file)
    return Store(folder)


def _folder(repo_id: str, sha: str) -> Path:
    """It ends in the repository's name, by which tables and reports call a dataset."""
    assets = Path(library(OPENING).constants.HF_ASSETS_CACHE, "maze-explorer").resolve()
    return assets / repo_id.replace("/", "--") / "commits" / sha / repo_id.partition("/")[2]


def _lock(folder: Path) -> AbstractContextManager[object]:
    return FileLock(folder.parent / ".lock")


def _placed(path: Path) -> AbstractContextManager[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    return replacing(path)


@dataclass(frozen=True, eq=False, repr=False)
class HubStore(Store):
    repo_id: str
    sha: str
    layout: Layout
    sources: Mapping[str, Sources] | None
    """None if the download was complete when the dataset was opened."""

    def __repr__(self) -> str:
        return f"<HubStore {self.address}>"

    @property
    def address(self) -> str:
        return f"{self.repo_id}@{self.sha}"

    def splits(self, open_split: Callable[[str], T | None]) -> Mapping[str, T]:
        if self.sources is None:
            return super().splits(open_split)
        return LazyMapping(tuple(self.sources), partial(self._opened, open_split))

    def holds(self, name: str) -> bool:
        return super().holds(name) or any(name == each.records for each in (self.sources or {}).values())

    def row_count(self, splits: Mapping[str, Sized], name: str) -> int:
        sources = (self.sources or {}).get(name)
        if sources and type(sources.count) is int and sources.count > 0 and not self._has_rows(name):
            return sources.count
        return super().row_count(splits, name)

    def fetch_picture(self, split: str, name: str) -> None:
        self._fetch_pictures(split, until=(self.path / name).is_file)

    def whole(self) -> Path:
        if self.sources is not None and (self.path / PENDING_DOWNLOADS).exists():
            for split in self.sources:
                self._fetch_rows(split)
                self._fetch_pictures(split, until=lambda: False)
            with self._locked():
                (self.path / PENDING_DOWNLOADS).unlink(missing_ok=True)
                shutil.rmtree(self._scratch, ignore_errors=True)
        return self.path

    def _opened(self, open_split: Callable[[str], T | None], split: str) -> T:
        self._fetch_rows(split)
        if (opened := open_split(split)) is None:
            raise DataError(self.repo_id, f"the files of its {split} split hold no rows")
        return opened

    def _has_rows(self, split: str) -> bool:
        return (self.path / self.layout.rows(split)).is_file()

    def _fetch_rows(self, split: str) -> None:
        # Tested before the lock too, so that a read-only cache works.
        if self.sources is None or self._has_rows(split):
            return
        sources, own = self.sources[split], self.layout.rows(split)
        with self._locked(f"the {split} split"):
            if self._has_rows(split):
                return
            rows = [self._download(name) for name in sources.rows]
            if list(sources.rows) != [own]:
                self._convert(split, sources, rows)
                return
            if sources.records:
                self._copy_in(self._download(sources.records), sources.records)
            self._copy_in(rows[0], own)

    def _convert(self, split: str, sources: Sources, files: Sequence[Path]) -> None:
        rows = self._scratch / ".rows"
        pictures = self._picture_folder(split) if self.layout.has_pictures else None
        convert_rows(
            zip(files, (f"{self.repo_id}/{name}" for name in sources.rows), strict=True), rows, pictures
        )
        if (name := sources.records) and (id_field := self.layout.id_field):
            with _placed(self.path / name) as file:
                file.writelines(records_for(rows, self._download(name), id_field, f"{self.repo_id}/{name}"))
        rows.replace(self.path / self.layout.rows(split))

    def _fetch_pictures(self, split: str, until: Callable[[], bool]) -> None:
        """Shard by shard. Pictures that are files of their own come all at once."""
        if self.sources is None or until():
            return
        names = self.sources[split].pictures
        shards = [[name] for name in names if name.endswith(".parquet")]
        for number, part in enumerate(shards or ([list(names)] if names else [])):
            done = self._scratch / f".{split}-{number}.done"
            with self._locked(f"the pictures of the {split} split"):
                if until() or not (self.path / PENDING_DOWNLOADS).exists():
                    return
                if done.exists():
                    continue
                if shards:
                    shard = self._download(part[0])
                    unpack_pictures(shard, f"{self.repo_id}/{part[0]}", self._picture_folder(split))
                else:
                    self._fetch_files(split, part)
                done.touch()
            if until():
                return

    def _fetch_files(self, split: str, names: Sequence[str]) -> None:
        options = {"repo_type": "dataset", "revision": self.sha, "allow_patterns": [f"{split}/*.png"]}
        snapshot = Path(library(OPENING).HfApi().snapshot_download(self.repo_id, **options))
        # When the Hub stops answering, the client returns what it has so far as if that were all.
        if missing := [name for name in names if not (snapshot / name).is_file()]:
            raise DataError(self.repo_id, f"the download stopped before {min(missing)}. Try again")
        for name in names:
            self._copy_in(snapshot / name, name)

    def _picture_folder(self, split: str) -> Path:
        (self.path / split).mkdir(exist_ok=True)
        return self.path / split

    def _download(self, name: str) -> Path:
        return Revision(library(OPENING).HfApi(), self.repo_id, self.sha).download(name)

    def _copy_in(self, source: Path, name: str) -> None:
        """Not a link, through which an edit in the folder would change the client's cache."""
        with source.open("rb") as content, _placed(self.path / name) as file:
            shutil.copyfileobj(content, file)

    @property
    def _scratch(self) -> Path:
        return (self.path / PENDING_DOWNLOADS).parent

    @contextmanager
    def _locked(self, wanted: str = "the dataset") -> Iterator[None]:
        with plain_failures(self.repo_id, f"{wanted} cannot be downloaded"), _lock(self.path):
            yield
