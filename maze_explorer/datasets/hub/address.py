"""The ways to name a Hub dataset: its id, the id with @revision, or the address of its page."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from maze_explorer.datasets.hub.client import is_hub_id
from maze_explorer.errors import DataError

_WEB = re.compile(r"https?://", re.IGNORECASE)
_REVISION = r"(?P<revision>refs/(?:pr|convert)/[^/]+|[^/]+)"
_PAGE = re.compile(rf"(?P<repo_id>[^/]+/[^/]+)(?:/(?:tree|commit)/{_REVISION})?/?")
_ID = re.compile(r"(?:hf://datasets/)?(?P<repo_id>[^@]+)(?:@(?P<revision>[\w%][\w%./+-]{0,99}))?", re.ASCII)


@dataclass(frozen=True)
class Address:
    repo_id: str
    revision: str | None = None
    """A branch, a tag or a commit. None is the main branch."""

    def __str__(self) -> str:
        return f"{self.repo_id}@{self.revision}" if self.revision else self.repo_id


def is_hub_address(text: str) -> bool:
    """Many relative paths have the form of an id, so look on disk first. Our own folder is never one."""
    return bool(_WEB.match(text) or (_address(_ID.fullmatch(text)) and not text.startswith("maze_data/")))


def page_of(repo_id: str, endpoint: str) -> str:
    return f"{endpoint.rstrip('/')}/datasets/{repo_id}"


def parse_address(text: str, endpoint: str) -> Address:
    """A page must be on `endpoint`: the same id on another Hub may be another dataset."""
    pages = page_of("", endpoint)
    if text.startswith(pages):
        address = _address(_PAGE.fullmatch(re.split("[?#]", text.removeprefix(pages))[0]))
    else:
        address = _address(_ID.fullmatch(text))
    if address is None:
        forms = f"NAMESPACE/NAME, NAMESPACE/NAME@REVISION or {pages}NAMESPACE/NAME"
        raise DataError(text, f"not a dataset on the Hub that HF_ENDPOINT names. Use {forms}")
    return address


def _address(match: re.Match[str] | None) -> Address | None:
    if match is None or not is_hub_id(match["repo_id"]):
        return None
    return Address(match["repo_id"], match["revision"] and unquote(match["revision"]))
