"""Scoring runs in the background, one after another."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from maze_explorer import api
from maze_explorer.errors import MazeExplorerError, SettingsError
from maze_explorer.planning.demo import demo_runs
from maze_explorer.storage.text import Upload
from maze_explorer.ui.inspect.state import DEMO, Loaded
from maze_explorer.ui.parts import blocks
from maze_explorer.ui.parts.background import Cancelled, Job, explain
from maze_explorer.ui.parts.components import Markup, Node, tag
from maze_explorer.ui.workspace import Workspace
from maze_explorer.workers import Progress

ONLY_FOR = {"values": "planning", "point_scale": "exits"}


@dataclass(frozen=True)
class _Request:
    """An upload, a path as it was typed, or else the source of the run that it `replaces`."""

    upload: Upload | None = None
    link: str = ""
    replaces: Loaded | None = None


@dataclass
class _Batch:
    waiting: list[_Request] = field(default_factory=list)
    refused: list[_Request] = field(default_factory=list)
    errors: list[BaseException] = field(default_factory=list)
    then: Callable[[], object] = lambda: None
    task: str = ""


class Loader:
    """`settled` hears when all is done: whether all went well, and whether a reading option would help."""

    def __init__(self, workspace: Workspace, settled: Callable[[bool, bool], None]) -> None:
        self._workspace, self._state, self._settled = workspace, workspace.inspect, settled
        self._batch = _Batch()
        actions = {
            "cancel": lambda: self._job.cancel(),
            "dismiss": lambda: self.status.show_nodes(),
            "rescore": self._rescore,
        }
        self.status: Markup = Markup(actions=actions)
        self.offer = Markup(actions=actions)
        self._job: Job = Job(
            lambda done, total: self.status.show_nodes(blocks.progress("Scoring", done, total))
        )

    def load_links(self, links: Sequence[str]) -> None:
        self._ask([_Request(link=link) for link in links])

    def load_uploads(self, files: list[tuple[str, bytes]]) -> None:
        self._ask([_Request(Upload(name, content)) for name, content in files])

    def load_pending(self) -> None:
        """Load the runs that the page's address names, and then go to the row that it names."""
        if self._state._pending:
            (links, values), self._state._pending = self._state._pending, None
            self._ask([_Request(link=link) for link in links], lambda: self._state.param.update(**values))

    def read_again(self) -> None:
        """Retry what was refused, or else replace the run on show."""
        shown = self._state._shown() if self._state.runs else None
        if self._batch.refused:
            self._ask(self._batch.refused)
        elif shown and shown.source is not None:
            self._ask([_Request(replaces=shown)])
        else:
            self.status.show_nodes(_complaint("Load a file first. These options then apply to it."))

    def offer_rescoring(self) -> None:
        """A run keeps its score when the dataset or the settings change, until the user asks."""
        offer: Node = None
        if self._state.runs and self._is_outdated(shown := self._state._shown()):
            now = getattr(self._workspace, shown.run.task)._reference_name()
            again = tag("button.link", "Score it again", action=["rescore"])
            text = tag("span.grow", f"This run was scored before you chose {now}. ", again)
            offer = tag("div.banner.is-info", text)
        self.offer.show_nodes(offer)

    def _is_outdated(self, loaded: Loaded) -> bool:
        with suppress(MazeExplorerError):
            return loaded.source is not None and loaded.reference != self._workspace.reference(
                loaded.run.task
            )
        return False

    def _rescore(self) -> None:
        if self._state.runs:
            self._ask([_Request(replaces=self._state._shown())])

    def _ask(self, requests: Sequence[_Request], then: Callable[[], object] = lambda: None) -> None:
        if self._job.running:
            self._batch.waiting += requests
        else:
            self._batch = _Batch(list(requests), then=then, task=self._state.against)
            self._next()

    def _next(self) -> None:
        batch = self._batch
        if not batch.waiting:
            self._settle()
            return
        request = batch.waiting.pop(0)

        def done(loaded: list[Loaded]) -> None:
            self._state._add(loaded, request.replaces)
            self._next()

        def fail(error: BaseException) -> None:
            if isinstance(error, Cancelled):
                batch.waiting.clear()
            else:
                batch.refused.append(request)
                batch.errors.append(error)
            self._next()

        self._job.start(lambda progress: self._score(request, progress), done, fail)

    def _score(self, request: _Request, progress: Progress) -> list[Loaded]:
        if request.link == DEMO:
            return [Loaded(run, link=DEMO) for run in demo_runs()]
        state, old = self._state, request.replaces
        task = old.run.task if old else self._batch.task
        source = old.source if old else request.upload or self._workspace.access.path(request.link)
        options = {name: getattr(state, name) for name in state._READING if ONLY_FOR.get(name, task) == task}
        reference = self._workspace.reference(task)
        run = api.score(source, reference, name=old.run.name if old else None, progress=progress, **options)
        return [Loaded(run, source, old.link if old else request.link, reference)]

    def _settle(self) -> None:
        errors = self._batch.errors
        asks = [isinstance(each, SettingsError) and each.setting in self._state._READING for each in errors]
        messages = [self._workspace.without_scratch(explain(error)) for error in errors]
        advice = ". Choose under Reading options, then Read again."
        self.status.show_nodes(
            *(
                _complaint(text.rstrip(".") + advice if ask else text)
                for text, ask in zip(messages, asks, strict=True)
            )
        )
        if not errors:
            self._batch.then()
        self._settled(not errors, any(asks))


def _complaint(message: str) -> Node:
    return blocks.banner(message, "error", close=["dismiss"])
