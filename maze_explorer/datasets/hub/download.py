"""A Hub dataset as an ordinary local folder, made once for each revision."""

import difflib
import glob
import logging
import shutil
from pathlib import Path
from typing import Any

from filelock import FileLock

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.folder import EXITS_MANIFEST, MANIFESTS
from maze_explorer.datasets.hub.client import LOG_IN, HubError, is_hub_id, library, plain_failures, repo_info
from maze_explorer.datasets.hub.parquet import shards_to_jsonl
from maze_explorer.datasets.hub.remote import Revision
from maze_explorer.errors import DataError, MissingExtraError

_LATEST = "latest"
_PURPOSE = "Opening a Hub dataset"


def fetch(repo_id: str) -> Path:
    """The newest revision's folder or, if the Hub gives no answer, the one that was fetched last.

    Errors speak of a folder too, because a mistyped relative path looks like a Hub id.
    """
    if not is_hub_id(repo_id):
        raise DataError(repo_id, f"{_no_folder(repo_id)}, and not a Hub id of the form NAMESPACE/NAME")
    try:
        hub = library(_PURPOSE)
    except MissingExtraError as error:
        raise MissingExtraError(f"{repo_id}: {_no_folder(repo_id)}. {error}") from error
    api = hub.HfApi()
    cache = Path(hub.constants.HF_ASSETS_CACHE, "maze-explorer", repo_id.replace("/", "--"), "revisions")
    try:
        info = repo_info(api, repo_id)
    except HubError as error:
        return _last_fetched(cache, error)
    if info is None:
        problem = f"{_no_folder(repo_id)}, and no such dataset on the Hugging Face Hub"
        raise DataError(repo_id, f"{problem}. A private one needs a login: {LOG_IN.replace('Run', 'run')}")
    with plain_failures(repo_id):
        return _cached(api, repo_id, info.sha, cache)


def fetch_file(repo_id: str, filename: str, **options: Any) -> Path:
    """One file of a dataset repository. `options` are those of `hf_hub_download`."""
    hub = library(_PURPOSE)
    with plain_failures(f"{repo_id}/{filename}"):
        return Path(hub.hf_hub_download(repo_id, filename, repo_type="dataset", **options))


def _no_folder(text: str) -> str:
    path = Path(text)
    siblings = glob.glob("*", root_dir=path.parent)  # noqa: PTH207 - quiet on folders that cannot be listed
    close = difflib.get_close_matches(path.name, siblings, n=1, cutoff=0.8)
    return "no such folder or file" + (f" (did you mean {path.parent / close[0]}?)" if close else "")


def _last_fetched(cache: Path, error: HubError) -> Path:
    refused = error.status in (401, 403)
    latest = cache / _LATEST
    if not refused and latest.is_file() and (folder := cache / latest.read_text("ascii")).is_dir():
        logging.getLogger(__name__).warning("%s. Using the copy that was downloaded earlier.", error)
        return folder
    problem = f"{_no_folder(error.source)}, and it cannot be opened as a Hub dataset: {error.problem}"
    raise DataError(error.source, problem) from error


def _cached(api: Any, repo_id: str, sha: str, cache: Path) -> Path:
    folder, latest = cache / sha, cache / _LATEST
    # Without taking the lock, so that a read-only cache works.
    if folder.is_dir() and latest.is_file() and latest.read_text("ascii") == sha:
        return folder
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "lock"):
        if not folder.is_dir():
            # An interrupted download resumes from here. One of an older revision never will.
            partial = cache / f"{sha}.partial"
            for abandoned in set(cache.glob("*.partial")) - {partial}:
                shutil.rmtree(abandoned)
            _download(Revision(api, repo_id, sha, partial))
            partial.rename(folder)
        latest.with_suffix(".new").write_text(sha, "ascii")
        latest.with_suffix(".new").replace(latest)
    return folder


def _download(revision: Revision) -> None:
    if revision.names.isdisjoint(MANIFESTS):
        problem = "this Hub dataset holds no mazes: it has neither maze.json nor exits.json"
        raise DataError(revision.repo_id, problem)
    # xlm-core records no digests. Its push leaves older JSONL files in place, so its shards win over them.
    shards = set() if revision.digests else revision.shards()
    names = revision.record_files() | revision.companions()
    if shards:
        names = shards | names.intersection(MANIFESTS)
    patterns = [glob.escape(name) for name in names]
    if EXITS_MANIFEST in names:
        patterns += [f"{split}/*.png" for split in SPLITS]
    revision.api.snapshot_download(
        revision.repo_id,
        repo_type="dataset",
        revision=revision.sha,
        local_dir=revision.folder,
        allow_patterns=patterns,
    )
    # When the Hub stops answering, the client returns what it has so far as if that were all.
    if missing := [name for name in names | revision.pictures() if not (revision.folder / name).is_file()]:
        raise DataError(revision.repo_id, f"the download stopped before {min(missing)}. Try again")
    if shards:
        shards_to_jsonl(revision.repo_id, revision.folder, shards)
    for spent in ("data", ".cache"):
        shutil.rmtree(revision.folder / spent, ignore_errors=True)
