"""The errors that users see. Each message stands alone, so none needs a traceback."""

import importlib
import re
import sys
from os import PathLike
from types import ModuleType


class MazeExplorerError(ValueError):
    """Something that the user can put right."""


class SettingsError(MazeExplorerError):
    """A setting is out of range or cannot be met. `problem` says what would work."""

    def __init__(self, setting: str, problem: str) -> None:
        # Passing every argument on lets the error cross from a worker process.
        super().__init__(setting, problem)
        self.setting = setting
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.setting}: {self.problem}"


class WrongSplitError(SettingsError):
    """The outputs answer the split `fitting`."""

    def __init__(self, evidence: str, fitting: str) -> None:
        super().__init__("split", f"{evidence}; use {fitting}")
        self.args, self.fitting = (evidence, fitting), fitting


class DataError(MazeExplorerError):
    """A file or folder cannot be read or written."""

    def __init__(self, source: str | PathLike[str], problem: str, line: int | None = None) -> None:
        super().__init__(source, problem, line)
        self.source = str(source)
        self.problem = problem
        self.line = line

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}, line {self.line}"
        return f"{place}: {self.problem}"


class OverwriteError(DataError):
    """Something is in the way that the user may choose to replace. `problem` ends with another way out."""

    def sentence(self, how: str) -> str:
        return f"{super().__str__()}, or {how}"

    def __str__(self) -> str:
        return self.sentence("use overwrite")


class MissingExtraError(MazeExplorerError, ImportError):
    """An optional dependency is not installed."""


def require_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        command = _install_command(extra, module)
        raise MissingExtraError(f"{purpose} needs {module}. Run: {command}") from error


def _install_command(extra: str, module: str) -> str:
    """It names the extra's packages: we are not on PyPI, and a wheel or a git URL leaves no checkout."""
    from importlib import metadata

    try:
        declared = metadata.requires("maze-explorer") or []
    except metadata.PackageNotFoundError:
        declared = []
    in_extra = re.compile(rf"extra == ['\"]{extra}['\"]")
    packages = [line.partition(";")[0].strip() for line in declared if in_extra.search(line)] or [module]
    # This interpreter, because a bare `pip` may belong to another environment.
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return " ".join([python, "-m pip install", *(f'"{package}"' for package in packages)])
