"""Asking the server's model about the example on the canvas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from maze_explorer.asking.completion import Completion
from maze_explorer.asking.requests import ask_once
from maze_explorer.drawing.elements import Node, tag
from maze_explorer.drawing.palette import Palette
from maze_explorer.errors import MazeExplorerError, SettingsError
from maze_explorer.evaluate.one_reply import judge_completion
from maze_explorer.processes.workers import Progress
from maze_explorer.prompting.prompt import ChatPrompt
from maze_explorer.tasks import TASKS
from maze_explorer.ui.framework import blocks, controls
from maze_explorer.ui.framework.background import Cancelled, Job, explain
from maze_explorer.ui.shared.state import TaskState
from maze_explorer.ui.shared.views.case import Case, Row
from maze_explorer.ui.shared.views.prompt import picture_node, text_nodes
from maze_explorer.ui.shared.views.session import Session


@dataclass(frozen=True, eq=False)
class _Answer:
    prompt: ChatPrompt
    completion: Completion
    judged: Any
    picture: Node


class AskPanel:
    """A reply belongs to one example in one form. A change of either drops it, and cancels a request."""

    def __init__(
        self,
        session: Session,
        state: TaskState,
        example: Callable[[], Callable[[], Any]],
        case_of: Callable[[Row[Any], Palette], Case],
    ) -> None:
        """`example` gives a function, for a thread, that makes the example now on the canvas."""
        self._workspace, self._state, self._example = session.workspace, state, example
        self._scheduler, self._case_of = session.scheduler, case_of
        self._job: Job | None = None
        self._answer: _Answer | None = None
        self._case = lru_cache(maxsize=1)(self._draw)
        self.actions = {"ask": self._ask, "drop_reply": self._drop}
        forms = [name for name in ("ask_show", "ask_answer") if name in state.param]
        state.param.watch(lambda *_: self._drop(), [*state.example_names(), *state.OWN_EXAMPLE, *forms])

    @property
    def is_working(self) -> bool:
        return self._job is not None

    @property
    def case(self) -> Case | None:
        return self._case(self._answer, self._workspace.palette) if self._answer else None

    def controls(self, *, enabled: bool) -> Node:
        model = self._workspace.model
        if model is None:
            return None
        # One button throughout, so that it keeps the keyboard's focus.
        label, action = (
            ("Cancel", "drop_reply")
            if self._job
            else ("Ask again" if self._answer else "Ask the model", "ask")
        )
        # The choice of form may be out of sight.
        options = self._state.prompt_options
        forms = " → ".join(filter(None, (options.show, options.answer)))
        status = f"Asking {model.model}…" if self._job else f"{model.model} · {forms}"
        beside = tag("span.muted.small.grow", status, role="status")
        back = controls.link("Back to the example", ["drop_reply"])
        return tag(
            "div.row.wrap",
            controls.button(label, [action], disabled=not enabled),
            back if self._answer else beside,
        )

    def details(self, case: Case) -> Sequence[Node]:
        if self._answer is None:
            return ()
        completion = self._answer.completion
        facts = {
            "Answered by": completion.model or "unknown",
            "Took": f"{completion.seconds:.1f} s",
            "Tokens": completion.completion_tokens or "unknown",
        }
        thought, picture = completion.reasoning, self._answer.picture
        return [
            blocks.facts(facts),
            *case.details,
            *([blocks.heading("Reasoning"), blocks.code(thought)] if thought else []),
            *([blocks.heading("Picture"), picture] if picture and not case.picture else []),
            *text_nodes(self._answer.prompt),
        ]

    def _draw(self, answer: _Answer, palette: Palette) -> Case:
        model = self._workspace.model
        cut_off = answer.completion.finish_reason == "length"
        return self._case_of(
            Row(None, model.model if model else "", answer.judged, is_cut_off=cut_off), palette
        )

    def _ask(self) -> None:
        model, task, example = self._workspace.model, TASKS[self._state.TASK], self._example()
        if model is None:
            raise MazeExplorerError("This page has no model to ask.")
        self._drop()
        options = self._state.prompt_options
        job = self._job = Job(self._scheduler)

        def work(_: Progress) -> _Answer:
            row = example()
            prompt = task.chat_prompt(row, options)
            try:
                completion = ask_once(prompt, model, job.check_cancelled)
            except SettingsError as error:
                # It names a flag of `serve` or a variable, and no field of the page.
                name = (
                    f"--{error.setting.replace('_', '-')}" if hasattr(model, error.setting) else error.setting
                )
                raise MazeExplorerError(f"{name}: {error.problem}.") from None
            if completion.text is None:
                raise MazeExplorerError(f"The request failed: {completion.error}.")
            judged = judge_completion(completion.text, task, row, prompt.reading)
            return _Answer(prompt, completion, judged, picture_node(prompt))

        def finish(outcome: _Answer | BaseException) -> None:
            if job is not self._job:
                return
            self._job = None
            if isinstance(outcome, _Answer):
                self._answer = outcome
            elif not isinstance(outcome, Cancelled):
                self._state.notices = [explain(outcome)]

        self._state.notices = []
        job.start(work, finish, finish)

    def _drop(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = self._answer = None
