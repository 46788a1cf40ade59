"""The few fields of a chat completion that are kept. The answer in its text is read when it is scored."""

import json
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Completion:
    """`error` says why there is no `text`."""

    text: str | None = None
    reasoning: str | None = None
    finish_reason: str | None = None
    model: str | None = None
    """As the server names it."""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None
    error: str | None = None
    timed_out: bool = False
    seconds: float = 0

    @classmethod
    def of(cls, body: dict[str, Any]) -> "Completion":
        choice = _choice(body)
        message, usage = _object(choice.get("message")), _object(body.get("usage"))
        text = _text(message.get("content")) or _text(message.get("refusal"))
        reason = _text(choice.get("finish_reason")) or None
        if error := error_in(body):
            return cls(error=error_text(error))
        if not choice:
            return cls(error="the server's answer was no chat completion")
        if reason in ("error", "abort") or not (text or reason in ("stop", "length")):
            return cls(error=f"the server sent no reply ({reason or 'it gives no reason'})")
        reasoning = _text(message.get("reasoning_content") or message.get("reasoning")) or None
        counts = (
            usage.get("prompt_tokens"),
            usage.get("completion_tokens"),
            # SGLang and DeepSeek have names of their own.
            _object(usage.get("completion_tokens_details")).get(
                "reasoning_tokens", usage.get("reasoning_tokens")
            ),
            _object(usage.get("prompt_tokens_details")).get(
                "cached_tokens", usage.get("prompt_cache_hit_tokens")
            ),
        )
        prompt, completion, thought, cached = (
            each if type(each) is int and 0 <= each < 2**53 else None for each in counts
        )
        return cls(
            text, reasoning, reason, _text(body.get("model")) or None, prompt, completion, thought, cached
        )


def json_object(content: bytes) -> dict[str, Any]:
    """Empty for anything else, such as a proxy's error page."""
    try:
        return _object(json.loads(content))
    except ValueError:
        return {}


def error_in(body: dict[str, Any]) -> Any:
    return body.get("error") or _choice(body).get("error")


def error_text(error: Any) -> str:
    """On one line, and safe for a terminal."""
    text = str(error.get("message", error) if isinstance(error, dict) else error)
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _choice(body: dict[str, Any]) -> dict[str, Any]:
    choices = body.get("choices")
    return _object(choices[0] if isinstance(choices, list) and choices else None)


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(content: Any) -> str:
    """Some servers send a list of parts, of which only the text parts are the answer."""
    if isinstance(content, list):
        parts = (part for part in map(_object, content) if part.get("type") == "text")
        content = "".join(str(part.get("text")) for part in parts)
    # A model can be cut off within an emoji, and half of one cannot be written.
    return content.encode(errors="replace").decode() if isinstance(content, str) else ""
