"""Finding the commit that a Hub address names."""

import logging
import re
from pathlib import Path
from typing import Any

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.folder import MANIFESTS, no_such_path
from maze_explorer.datasets.hub.address import Address, parse_address
from maze_explorer.datasets.hub.client import LOG_IN, OPENING, HubError, library, plain_failures, repo_info
from maze_explorer.datasets.hub.download import foreign_store, kept_store, new_store
from maze_explorer.datasets.hub.remote import Revision
from maze_explorer.datasets.store import Store
from maze_explorer.errors import DataError, MissingExtraError

_FOREIGN = re.compile(rf"(?:{'|'.join(SPLITS)})(?:\.csv|\.zanj|/all__(?:inputs|labels)\.npy)")
"""The splits of Maze-Hard and maze-dataset."""


def open_store(text: str) -> Store:
    """The commit that `text` names or, if the Hub gives no answer, the one that it named last time.

    Errors speak of a folder too, because a mistyped relative path looks like a Hub id.
    """
    try:
        hub = library(OPENING)
    except MissingExtraError as error:
        raise MissingExtraError(f"{text}: {no_such_path(Path(text))}. {error}") from error
    api = hub.HfApi()
    address = parse_address(text, api.endpoint)
    try:
        info = repo_info(api, address.repo_id, address.revision)
    except HubError as error:
        return _last_opened(hub, address, error)
    if info is None:
        problem = f"{no_such_path(Path(text))}, and no such dataset on the Hugging Face Hub"
        raise DataError(text, f"{problem}. A private one needs a login: {LOG_IN.replace('Run', 'run')}")
    with plain_failures(address.repo_id):
        revision, kept = Revision(api, address.repo_id, info.sha), kept_store(address.repo_id, info.sha)
        if (
            kept is None
            and revision.layout is None
            and (names := [*filter(_FOREIGN.fullmatch, revision.sizes)])
        ):
            return foreign_store(revision, names)
        store = kept or new_store(revision)
        # Only when it is asked by the revision's name does the client note the commit, for use offline.
        Revision(api, address.repo_id, address.revision or "main").download(store.layout.manifest)
    return store


def _last_opened(hub: Any, address: Address, error: HubError) -> Store:
    """The client's cache knows which commit the revision stood for."""
    options = {"repo_type": "dataset", "revision": address.revision}
    for name in () if error.status in (401, 403) else MANIFESTS:
        manifest = hub.try_to_load_from_cache(address.repo_id, name, **options)
        if isinstance(manifest, str) and (store := kept_store(address.repo_id, Path(manifest).parent.name)):
            logging.getLogger(__name__).warning("%s. Using the copy that was downloaded earlier.", error)
            return store
    problem = f"{no_such_path(Path(str(address)))}, and it cannot be opened as a Hub dataset: {error.problem}"
    raise DataError(str(address), problem) from error
