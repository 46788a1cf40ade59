"""Noticing a server that cuts a long prompt in silence, as Ollama does."""

import re

from maze_explorer.asking.completion import Completion
from maze_explorer.errors import MazeExplorerError
from maze_explorer.prompting.prompt import ChatPrompt

_PIECE = re.compile(r"\d{1,3}|[A-Za-z]+|[!-/:-@\[-`{-~]+")
"""Tokenisers split text into about these before they merge anything, so most take a token or more."""
_LEAST_SHARE = 0.75
"""Of three tokenisers, the tersest took 0.79 tokens for a piece."""
_SHORTEST_CONTEXT = 256
"""A lower count is a proxy's placeholder."""


def refuse_cut_prompt(prompt: ChatPrompt, completion: Completion) -> None:
    # Some servers leave out what they had cached.
    counted = (completion.prompt_tokens or 0) + (completion.cached_tokens or 0)
    if counted < _SHORTEST_CONTEXT:
        return
    sent = sum(len(_PIECE.findall(text)) for _, text, _ in prompt.turns())
    if counted < _LEAST_SHARE * sent:
        raise MazeExplorerError(
            f"The server read {completion.prompt_tokens or counted:,} tokens of a prompt that has about "
            f"{sent:,} or more, so the model saw only a part. That reply is not kept. Give the server a "
            "longer context (for Ollama, start it with OLLAMA_CONTEXT_LENGTH), and ask again."
        )
