"""How many tokens a trainer must allow. No tokeniser is at hand, so these are estimates on the safe side."""

import math
from dataclasses import dataclass

from maze_explorer.outputs.reading import ADJACENCY
from maze_explorer.prompting.prompt import ChatPrompt

_TOKENS_A_CHARACTER = 0.6
"""A maze's cell is a token of two characters, and prose takes fewer."""
_PIXELS_A_TOKEN = 28 * 28
"""As in Qwen2.5-VL. Qwen3-VL takes fewer tokens."""
_CHAT_TEMPLATE, _MARKS_A_SHOT = 128, 16
_REASONING = 1000
_ROUND_TO = 512
_LEAST_PROMPT = 1024


@dataclass
class Lengths:
    """The longest that were added."""

    _prompt: float = _LEAST_PROMPT
    _reply: int = 0

    def add(self, prompt: ChatPrompt, pixels: int) -> None:
        # A reply and an adjacency list are digits and punctuation, which can take a token each.
        rate = 1 if prompt.options["shown_as"] == ADJACENCY else _TOKENS_A_CHARACTER
        words = sum(len(text) * (rate if role == "user" else 1) for role, text, _ in prompt.turns())
        marks = _CHAT_TEMPLATE + _MARKS_A_SHOT * len(prompt.shots)
        self._prompt = max(self._prompt, marks + words + pixels / _PIXELS_A_TOKEN)
        self._reply = max(self._reply, len(prompt.right_reply()))

    @property
    def prompt(self) -> int:
        return _rounded_up(self._prompt)

    @property
    def reply(self) -> int:
        return _rounded_up(self._reply + _REASONING)


def _rounded_up(tokens: float) -> int:
    return math.ceil(tokens / _ROUND_TO) * _ROUND_TO
