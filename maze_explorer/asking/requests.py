"""Asking for a split's replies, several at once, or for one example's."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from typing import Any

from maze_explorer.asking.client import ChatClient
from maze_explorer.asking.completion import Completion
from maze_explorer.asking.reply_file import Questionnaire, ReplyFile, Request, open_replies
from maze_explorer.asking.settings import MAX_CONCURRENCY, MAX_SAMPLES, ChatSettings
from maze_explorer.errors import MazeExplorerError, SettingsError
from maze_explorer.outputs.match import unclear_split, usual_split
from maze_explorer.outputs.record import MAX_ROWS
from maze_explorer.plurals import counted
from maze_explorer.processes.event_loop import run_cancellably
from maze_explorer.processes.workers import Progress
from maze_explorer.prompting.options import PromptOptions
from maze_explorer.prompting.prompt import ChatPrompt
from maze_explorer.task_interface import require_rows
from maze_explorer.tasks import task_of
from maze_explorer.validation import whole_number

MOST_FAILURES_IN_A_ROW = 16


def ask_split(
    dataset: Any,
    output: Path,
    settings: ChatSettings,
    *,
    split: str | None,
    limit: int | None,
    samples: int,
    concurrency: int,
    prompt_options: PromptOptions,
    progress: Progress,
) -> list[str]:
    """Completes `output`. Gives the reason for each request that failed."""
    samples = whole_number("samples", samples, 1, MAX_SAMPLES)
    concurrency = whole_number("concurrency", concurrency, 1, MAX_CONCURRENCY)
    require_rows(dataset)
    if (chosen := usual_split(dataset.splits, split)) is None:
        raise unclear_split(dataset.splits)
    task = task_of(dataset)
    prompts = task.chat_prompts(dataset, chosen, prompt_options)
    rows = len(prompts) if limit is None else min(whole_number("limit", limit, 1, 10**9), len(prompts))
    if rows * samples > MAX_ROWS:
        raise SettingsError("samples", f"a file holds at most {MAX_ROWS:,} replies; use fewer, or a limit")
    # A row that cannot be asked this way stops the run before a request is paid for.
    deque(islice(prompts, rows), maxlen=0)
    asked = Questionnaire(settings, prompts, chosen, task.plain_reading).as_begun(output)
    client = ChatClient(settings, concurrency)
    with open_replies(output, asked) as file:
        wanted = [each for each in product(range(rows), range(samples)) if each not in file.answered]
        if not wanted:
            return []
        batch = _Batch(client, asked, file, wanted)
        run_cancellably(batch.run, lambda: progress(batch.done, len(wanted)))
    progress(len(wanted), len(wanted))
    # The score does not show these failures.
    if kept := [reason for request, reason in batch.failures.items() if request in file.cut_off]:
        raise MazeExplorerError(
            f"Asking again failed for {counted(len(kept), 'cut-off reply', 'cut-off replies')} ({kept[0]}). "
            "The earlier replies are kept, and the same command goes on from here."
        )
    return list(batch.failures.values())


def ask_once(prompt: ChatPrompt, settings: ChatSettings, tick: Callable[[], object]) -> Completion:
    """`tick` is called while it waits, and may cancel by raising."""
    client = ChatClient(settings)

    async def ask() -> Completion:
        async with client.connected():
            return await client.complete(prompt)

    return run_cancellably(ask, tick)


class _Batch:
    def __init__(
        self, client: ChatClient, asked: Questionnaire, file: ReplyFile, wanted: list[Request]
    ) -> None:
        self._client, self._asked, self._file = client, asked, file
        # Rows that always fail must not keep the others from their turn.
        self._waiting = deque(sorted(wanted, key=lambda each: each in file.failed))
        self._planned = len({*file.answered, *file.cut_off, *file.failed, *wanted})
        self._timed_out: set[Request] = set()
        self._failures_in_a_row, self._has_replies = 0, bool(file.answered)
        self.done = 0
        self.failures: dict[Request, str] = {}

    async def run(self) -> None:
        running: set[asyncio.Task[None]] = set()
        try:
            async with self._client.connected(), asyncio.TaskGroup() as group:
                while self._waiting or running:
                    if self._waiting and len(running) < self._client.traffic.limit:
                        running.add(group.create_task(self._ask(self._waiting.popleft())))
                    else:
                        _, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _ask(self, request: Request) -> None:
        prompt, is_alone = self._asked.prompt(request[0]), self._client.traffic.limit == 1
        completion = await self._client.complete(prompt, request[1])
        failed_before = request in self._file.failed or request in self._timed_out
        if completion.timed_out:
            completion = replace(completion, error=f"{completion.error}, or lower --concurrency")
        if completion.timed_out and request not in self._timed_out:
            # It goes last, since a server may still be at work on requests that were given up.
            self._timed_out.add(request)
            self._waiting.append(request)
        else:
            self._file.add(request, self._asked.line(request, prompt, completion, self._planned), completion)
            self.done += 1
            if completion.error:
                self.failures[request] = completion.error
        if completion.error is None:
            self._failures_in_a_row, self._has_replies = 0, True
        # A row that failed before says nothing new about a server that has answered others, and nor does a
        # timeout that fewer requests at once may mend.
        elif not (failed_before and self._has_replies) and (is_alone or not completion.timed_out):
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= MOST_FAILURES_IN_A_ROW:
                raise MazeExplorerError(
                    f"Stopped, since {MOST_FAILURES_IN_A_ROW} requests in a row failed ({completion.error}). "
                    "The replies so far are kept, and the same command goes on from here."
                )
