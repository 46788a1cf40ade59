"""The repository that a push goes to, and what the user has allowed there."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from maze_explorer.datasets.hub.client import is_hub_id
from maze_explorer.errors import DataError, OverwriteError, SettingsError

_MOST_NAMES = 3


class PublicError(DataError):
    """The repository is public, and the user has not asked to publish."""

    def sentence(self, how: str) -> str:
        return f"{super().__str__()}, or {how} to publish the dataset"

    def __str__(self) -> str:
        return self.sentence("use private=False")


@dataclass(frozen=True)
class Target:
    repo_id: str
    private: bool = True
    overwrite: bool = False

    def __post_init__(self) -> None:
        if not (isinstance(self.repo_id, str) and is_hub_id(self.repo_id)):
            form = "NAMESPACE/NAME in letters, digits, '-', '_' and '.', such as ada/maze-perfect-hard"
            raise SettingsError("push", f"use {form}, not {self.repo_id!r}")
        # Neither can be undone, so None must not publish, nor "no" overwrite.
        for name in ("private", "overwrite"):
            if not isinstance(value := getattr(self, name), bool):
                raise SettingsError(name, f"use True or False, not {value!r}")

    def refuse_public(self, info: Any) -> None:
        if self.private and not info.private:
            advice = "Choose another name, make it private on the Hub"
            raise PublicError(self.repo_id, f"exists and is public, so nothing is uploaded. {advice}")

    def refuse_replacing(self, data: Collection[str]) -> None:
        """`data` names the repository's files, which are not those to be pushed."""
        if data and not self.overwrite:
            names = ", ".join(sorted(data)[:_MOST_NAMES]) + ", …" * (len(data) > _MOST_NAMES)
            raise OverwriteError(
                self.repo_id, f"the repository already holds other data ({names}). Choose another name"
            )


@dataclass(frozen=True)
class Uploaded:
    target: Target
    address: str
    private: bool
    """As the Hub has it. A push never changes that of an existing repository."""

    def __str__(self) -> str:
        text = f"Uploaded to {self.address} ({'private' if self.private else 'public'})"
        if self.private and not self.target.private:
            return f"{text}. It stays private until you change that in its settings on the Hub."
        return text
