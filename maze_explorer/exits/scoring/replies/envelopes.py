"""A reply's text, taken out of whatever an API or a script wrapped it in."""

import json
from typing import Any

from maze_explorer.outputs.record import with_plain_keys

_WRAPPERS = (
    *("body", "choices", "candidates", "message", "messages", "content", "parts"),
    *("output_text", "output", "outputs", "generated_text", "text", "response"),
)
_FIRST_OF_MANY = ("choices", "candidates", "outputs")
_NOT_THE_REPLY = ("thinking", "redacted_thinking", "reasoning", "image", "image_url", "tool_use")
_DEEPEST = 16


class NoReplyError(ValueError):
    """The message continues "This row ..."."""


def reply_text(value: Any, depth: int = 0) -> str:
    """Anything that is no known wrapper is itself the reply, and is written out as JSON."""
    if isinstance(value, str):
        return value
    if value is None or depth > _DEEPEST:
        raise NoReplyError("has no reply")
    if isinstance(value, list | tuple):
        return _joined(value, depth)
    if not isinstance(value, dict):
        return str(value)
    fields = with_plain_keys(value)
    if "answer" not in fields:
        check_request(fields)
        if key := next((key for key in _WRAPPERS if fields.get(key) is not None), None):
            inner = fields[key]
            return reply_text(
                inner[:1] if key in _FIRST_OF_MANY and type(inner) is list else inner, depth + 1
            )
        if any(key in fields for key in _WRAPPERS):
            return reply_text(fields.get("refusal"), depth + 1)
    try:
        return json.dumps(value, ensure_ascii=False, skipkeys=True, default=_as_json)
    except (ValueError, RecursionError):
        raise NoReplyError("holds an object that cannot be written as JSON") from None


def check_request(fields: dict[str, Any]) -> None:
    error = fields.get("error")
    for key in ("error", "message"):
        error = error.get(key, error) if isinstance(error, dict) else error
    if not error and fields.get("type") in ("errored", "expired", "canceled"):
        error = fields["type"]
    if error:
        raise NoReplyError(f"is a failed request ({str(error)[:200].rstrip('.')})")


def _joined(parts: list[Any] | tuple[Any, ...], depth: int) -> str:
    """The last of a chat's messages from the model, or the text among the parts of one message."""
    objects = [part for part in parts if isinstance(part, dict)]
    if any("role" in part for part in objects):
        said = [part for part in objects if part.get("role") in ("assistant", "model")]
        return reply_text(said[-1] if said else None, depth + 1)
    kept = [part for part in parts if not isinstance(part, dict) or _is_said(part)]
    return "\n".join(reply_text(part, depth + 1) for part in kept)


def _is_said(part: dict[str, Any]) -> bool:
    return part.get("type") not in _NOT_THE_REPLY and part.get("thought") is not True


def _as_json(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
