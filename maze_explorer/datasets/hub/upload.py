"""Uploading a dataset in one commit, so that a repository is never a mix of two."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.card import Card
from maze_explorer.datasets.folder import (
    CARD,
    MANIFESTS,
    inside,
    own_files,
    refuse_incomplete,
    refuse_partial_download,
    sha256_of,
)
from maze_explorer.datasets.hub.address import page_of
from maze_explorer.datasets.hub.cards import card_to_upload
from maze_explorer.datasets.hub.client import LOG_IN, HubError, library, plain_failures, repo_info
from maze_explorer.datasets.hub.parquet import pack
from maze_explorer.datasets.hub.remote import Revision
from maze_explorer.datasets.hub.target import Target, Uploaded
from maze_explorer.datasets.jsonl import has_rows
from maze_explorer.datasets.layout import Layout, layout_of
from maze_explorer.errors import DataError, SettingsError


@dataclass(frozen=True)
class _Dataset:
    layout: Layout
    files: dict[str, Path]
    """By their names on the Hub, without the card and the rows' pictures."""
    splits: list[str]
    """Those that have rows."""
    card: Card


def check_push(target: Target, manifest: Mapping[str, Any]) -> None:
    """Before an export, raise for whatever is sure to stop `push` after it. Nothing is created.

    `manifest` is the one that the export will write. Its digests name only a preview, if there is one.
    """
    repo_id = target.repo_id
    api = _logged_in_client(repo_id)
    # First, because this request has a timeout and `whoami` has none.
    existing = repo_info(api, repo_id)
    with plain_failures(repo_id):
        _refuse_account(api.whoami(), repo_id)
        if existing is not None:
            target.refuse_public(existing)
            old = Revision(api, repo_id, existing.sha)
            # The same settings and versions give the same files. `push` makes sure of it.
            is_alike = old.manifest | {"sha256": None} == {**manifest, "sha256": None}
            if not (is_alike and old.companions() <= manifest["sha256"].keys() and old.is_as_pushed()):
                target.refuse_replacing(old.data_files())


def push(folder: Path, target: Target) -> Uploaded:
    dataset, repo_id = _dataset_in(folder), target.repo_id
    try:
        api = _logged_in_client(repo_id)
        with plain_failures(repo_id), TemporaryDirectory() as scratch:
            return _upload(api, dataset, target, Path(scratch))
    except HubError as error:
        choices = ", private=False" * (not target.private) + ", overwrite=True" * target.overwrite
        retry = f"maze_explorer.push({str(folder)!r}, {repo_id!r}{choices})"
        kept = f"The dataset is kept in {folder}. To retry from Python: {retry}"
        raise DataError(repo_id, f"the upload failed: {error.problem}. {kept}") from error


def _dataset_in(folder: Path) -> _Dataset:
    try:
        refuse_incomplete(folder)
        refuse_partial_download(folder)
        names = own_files(folder)
    except OSError as error:
        raise DataError(folder, f"cannot be read: {error.strerror}") from error
    if (layout := layout_of(names)) is None:
        raise DataError(folder, f"no dataset to upload here: expected a folder with {' or '.join(MANIFESTS)}")
    if CARD not in names and (folder / CARD).is_file():
        advice = "Edit the card on the Hub, or export again to restore it"
        warnings.warn(f"{folder / CARD} is not as exported, so it is not uploaded. {advice}.", stacklevel=4)
    listed = (name for name in names if name != CARD and ("/" not in name or name in layout.files))
    files = {name: inside(folder, name) for name in listed}
    for name in map(layout.rows, SPLITS):
        if name not in files and (folder / f"{name}.gz").is_file():
            warnings.warn(f"{folder / name}.gz is not uploaded. Unzip it to include it.", stacklevel=4)
    splits = [split for split in SPLITS if (rows := files.get(layout.rows(split))) and has_rows(rows)]
    return _Dataset(layout, files, splits, Card.read(folder / CARD) if CARD in names else Card())


def _logged_in_client(repo_id: str) -> Any:
    hub = library("Uploading to the Hugging Face Hub")
    with plain_failures(repo_id):
        token = hub.get_token()
    if not token:
        raise HubError(repo_id, f"you are not logged in to the Hugging Face Hub. {LOG_IN}")
    return hub.HfApi(token=token)


def _refuse_account(account: dict[str, Any], repo_id: str) -> None:
    role = account.get("auth", {}).get("accessToken", {}).get("role")
    if role == "read":
        raise DataError(repo_id, f"your token can only read, and uploading needs a write token. {LOG_IN}")
    own = [account["name"], *(organisation["name"] for organisation in account.get("orgs", []))]
    namespace = repo_id.partition("/")[0]
    # The list of organisations may be incomplete for other kinds of token, so the Hub judges those.
    if role == "write" and namespace.lower() not in map(str.lower, own):
        raise SettingsError("push", f"your login cannot write to {namespace}. Use {' or '.join(own)}")


def _upload(api: Any, dataset: _Dataset, target: Target, scratch: Path) -> Uploaded:
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete

    files = dict(dataset.files)
    # Pictures go inside Parquet files, because the Hub allows only 10,000 files in a folder.
    for split in dataset.splits if dataset.layout.has_pictures else ():
        files |= pack(dataset.files[dataset.layout.rows(split)], split, scratch)
    repo_id = target.repo_id
    api.create_repo(repo_id, repo_type="dataset", private=target.private, exist_ok=True)
    info = repo_info(api, repo_id)
    if info is None:
        raise HubError(repo_id, "your token cannot read the repository")
    target.refuse_public(info)
    old = Revision(api, repo_id, info.sha)
    stale = _stale_files(old, set(files))
    if stale or not all(old.holds(name, path) for name, path in files.items()):
        target.refuse_replacing(old.data_files())
    card = card_to_upload(dataset.card, dataset.layout, dataset.splits, old)
    operations = [
        *(CommitOperationDelete(name) for name in sorted(stale)),
        CommitOperationAdd(CARD, card),
        *(CommitOperationAdd(name, path) for name, path in files.items()),
    ]
    message = "Upload a dataset from Maze Explorer"
    api.create_commit(
        repo_id, operations, repo_type="dataset", commit_message=message, parent_commit=info.sha
    )
    return Uploaded(target, page_of(repo_id, api.endpoint), info.private)


def _stale_files(old: Revision, new: set[str]) -> set[str]:
    unedited = {name for name in old.companions() - new if sha256_of(old.download(name)) == old.digests[name]}
    return (old.record_files() | old.shards() | old.listed_pictures() | unedited) - new
