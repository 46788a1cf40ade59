"""The solved examples that go before a row."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any

from maze_explorer.errors import SettingsError
from maze_explorer.plurals import counted
from maze_explorer.prompting.prompt import ChatPrompt


class Shots:
    """The same for every row. One spare takes the place of an example that is the row itself."""

    def __init__(self, count: int, train: Sequence[Any], prompt_of: Callable[[Any], ChatPrompt]) -> None:
        self._count = count
        self._by_question: dict[str, ChatPrompt] = {}
        # Spread out, since neighbouring rows share their ends, or are twins.
        spread = (step * len(train) // (count + 1) for step in range(count + 1) if train)
        for index in chain(spread, range(len(train))) if count else ():
            shot = prompt_of(train[index])
            self._by_question.setdefault(shot.ground_truth, replace(shot, png=shot.png and cache(shot.png)))
            if len(self._by_question) > count:
                break

    def before(self, prompt: ChatPrompt) -> tuple[ChatPrompt, ...]:
        others = [shot for truth, shot in self._by_question.items() if truth != prompt.ground_truth]
        if len(others) < self._count:
            has = counted(len(others), "row") if others else "no row"
            raise SettingsError(
                "shots",
                f"the training split has {has} other than the one asked; use fewer than {self._count}",
            )
        return tuple(others[: self._count])
