"""Replies, out of the result formats of providers and harnesses. A new format is a new name in a table.

The names are those of OpenAI (chat, Responses and batches), Anthropic, Gemini and Vertex, Bedrock, vLLM,
Ollama and transformers, in lower case.
"""

import re
from collections.abc import Sequence
from typing import Any

from maze_explorer.outputs.answers import ANSWERED, CUT_OFF, REQUEST_FAILED, AnswerShape, Reply
from maze_explorer.outputs.final_answer import final_answer
from maze_explorer.outputs.record import Fields, as_plain, as_text, fields_of, with_plain_keys

OUTPUT_KEYS = (
    *("response", "output", "prediction", "reply", "completion", "pred", "model_response", "model_output"),
    *("raw_response", "raw_output", "generated_text", "generation", "generated", "output_text"),
    *("model_answer", "predicted_answer", "responses", "outputs", "predictions", "preds", "completions"),
    "modeloutput",  # Bedrock
    "predict",  # LLaMA-Factory
    *("resps", "filtered_resps"),  # lm-eval and lmms-eval
)
"""A row's names for its output, best first."""
ENVELOPE_KEYS = (
    "result",
    "choices",
    "candidates",
    "message",
    "content",
    "tool_calls",
    "messages",
    "conversations",
)
"""Each may also hold something else, such as "pass", the options of a question, or only the prompt."""
REPLY_KEYS = (
    *("body", "modeloutput", "choices", "candidates", "output_text", "outputtext", "output", "outputs"),
    *("response", "result", "results", "message", "messages", "content", "parts", "generated_text"),
    *("generation", "generations", "completion", "text", "value", "refusal"),
)
"""The way in, best first."""
_SAMPLE_LISTS = frozenset({"choices", "candidates", "outputs", "results", "generations"})
_PART_LISTS = frozenset({"content", "parts"})
_MODEL_ROLES = ("assistant", "model", "gpt")
_PROMPT_ROLES = ("user", "human", "system", "developer")
_REASONING_KEYS = ("reasoning_content", "thinking", "reasoning")
_REASONING_TYPES = ("thinking", "redacted_thinking", "reasoning", "reasoning_text", "summary_text")

_CALL_KEYS = ("tool_calls", "function_call", "functioncall", "tooluse", "function")
_CALL_TYPES = ("tool_use", "function_call", "custom_tool_call")
_ARGUMENT_KEYS = ("arguments", "args", "input")

FINISH_KEYS = (
    *("finish_reason", "finishreason", "stop_reason", "stopreason", "done_reason", "completionreason"),
    *("incomplete_details", "meta_info"),
)
_ABOUT_THE_REPLY = frozenset((*FINISH_KEYS, "status", "type", *_CALL_KEYS, *_REASONING_KEYS))
_TOKEN_LIMITS = ("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded")
_FAILED_STATES = ("error", "errored", "failed", "expired", "canceled", "cancelled", "timeout", REQUEST_FAILED)
_WITHHELD = (
    *("content_filter", "content_filtered", "guardrail_intervened", "refusal", "safety", "image_safety"),
    *("recitation", "blocklist", "prohibited_content", "spii", "error", "abort"),
)
"""Reasons to finish for which a provider may send no reply."""
# A model can write "Error: no path" too, so that word alone is not enough.
_ERROR_TEXT = re.compile(
    r"Error code: \d{3}|[A-Za-z][\w.]{0,60}(?:Error|Exception)[:(]|Traceback \(most recent"
    r"|[45]\d\d (?:Client|Server) Error|(?i:[\[<]?(?:api[ _])?(?:error|exception)\b"
    r"(?:\W{0,3}\Z|.{0,80}?(?:rate.?limit|timed? ?out|connection (?:error|reset|refused|aborted)|quota"
    r"|overloaded|\bapi\b|http|status code|request\b|server|unauthori|unavailable|retries))"
    r"|failed to obtain answer via api|request timed out|connection error|rate limit (?:reached|exceeded))"
)
PROVIDER_KEY = re.compile(
    rf"""["'](?:(?:{"|".join(FINISH_KEYS)}|choices|candidates|role|status_code|generated_text|output_?text"""
    r"""|tool_calls|reasoning_content)["']:|error["']: ?\{|type["']: ?["'](?:text|message|error|tool_use))""",
    re.IGNORECASE,
)
"""Tells an envelope that is stored as text from an object that the model wrote."""

_DEEPEST = 16
_LONGEST_ERROR = 200


def replies_in(row: Fields, key: str, value: Any, shape: AnswerShape) -> list[Reply]:
    """The outputs in `value`, from under `key`. The row's other keys may say how the request ended."""
    if row.keys().isdisjoint(_ABOUT_THE_REPLY):
        if type(value) is list and value and type(value[0]) is int:
            return [Reply(value, value)]
        if type(value) is str and value and not _ERROR_TEXT.match(value):
            return [_from_text(value, None)]
    return _from_object(row, key, value, shape, None, 0)


def replies_of(
    value: Any, shape: AnswerShape, key: str = "", status: str | None = None, depth: int = 0
) -> list[Reply]:
    """One for each sample, and never none. `status` is what an outer envelope says, if anything."""
    if isinstance(value, str):
        if status is None and _ERROR_TEXT.match(value):
            return [_failed(value[:_LONGEST_ERROR].rstrip("."))]
        return [_from_text(value, status)]
    if not isinstance(value, list | dict):
        value = as_plain(value)
    if value is None or value == {} or depth > _DEEPEST:
        return [Reply(None, None, status or ANSWERED, "has no reply")]
    if isinstance(value, list) and (found := _from_list(value, key, shape, status, depth + 1)):
        return found
    if isinstance(value, dict):
        fields = with_plain_keys(value)
        if is_envelope(fields, shape):
            inner = next((name for name in REPLY_KEYS if fields.get(name) is not None), "")
            return _from_object(fields, inner, fields.get(inner), shape, status, depth + 1)
        if found := _beside_the_target(fields, key, shape, status, depth + 1):
            return found
    return [Reply(value, value, status or ANSWERED)]


def _from_text(text: str, status: str | None) -> Reply:
    final = final_answer(text)
    ending = status or (CUT_OFF if final.ends_in_reasoning else ANSWERED)
    return Reply(text, final.text, ending, None, status == ANSWERED, final.starts_in_reasoning)


def _failed(reason: str) -> Reply:
    return Reply(None, None, REQUEST_FAILED, f"is a failed request ({reason})")


def _beside_the_target(
    fields: Fields, key: str, shape: AnswerShape, status: str | None, depth: int
) -> list[Reply]:
    """As in a row, a named output beats `answer` or `path`. A model may put a remark there."""
    inner = next((name for name in OUTPUT_KEYS if name in fields), None)
    if inner is None or not any(name in fields and name != inner for name in shape.object_keys):
        return []
    found = _from_object(fields, inner, fields[inner], shape, status, depth)
    may_be_the_models = key in (*OUTPUT_KEYS, "content") and found[0].status == ANSWERED
    return [] if may_be_the_models and not shape.holds_answer(found[0].answer) else found


def is_envelope(fields: Fields, shape: AnswerShape) -> bool:
    if any(fields.get(key) is not None for key in shape.object_keys):
        return False
    return any(key in fields for key in (*REPLY_KEYS, *_CALL_KEYS, *FINISH_KEYS, "role")) or bool(
        failure_of(fields) or _calls(fields)
    )


def failure_of(fields: Fields) -> str | None:
    """What an envelope gives as the reason that its request failed."""
    error = fields.get("error") or fields.get("promptfeedback") or fields.get("prompt_feedback")
    for _ in range(3):
        if not isinstance(error, list) and (inner := fields_of(error)):
            keys = ("error", "message", "errormessage", "blockreason", "block_reason", "code", "type")
            error = next((inner[key] for key in keys if inner.get(key)), None)
    if not error and (state := _failed_state(fields)):
        error = fields.get("message") if isinstance(fields.get("message"), str) else state
    return str(error)[:_LONGEST_ERROR].rstrip(".") if error else None


def _failed_state(fields: Fields) -> str | None:
    if isinstance(code := fields.get("status_code"), int) and code >= 400:
        body = fields.get("body")
        return (failure_of(body) if isinstance(body, dict) else None) or f"status {code}"
    for key in ("type", "object", "status"):
        if isinstance(state := fields.get(key), str) and state.lower() in _FAILED_STATES:
            return state
    # Vertex leaves `status` empty unless the request failed.
    return str(fields.get("status") or "") or None if "processed_time" in fields else None


def _from_object(
    fields: Fields, key: str, value: Any, shape: AnswerShape, status: str | None, depth: int
) -> list[Reply]:
    status = _status(fields) or status
    found = replies_of(value, shape, key, status, depth)
    # The mark that closes the reasoning went with it.
    if any(isinstance(fields.get(name), str) for name in _REASONING_KEYS):
        found = [reply._replace(is_finished=reply.status == ANSWERED) for reply in found]
    if calls := _calls(fields):
        found = [_joined([*found, *(Reply(call, call) for call in calls)], status)]
    # Beside a reply, a row's own `status` or `error` may be its script's verdict on that reply.
    is_empty = len(found) == 1 and (found[0].problem or found[0].whole == "")
    if (is_empty or (depth and _failed_state(fields))) and (failure := failure_of(fields)):
        return [_failed(failure)]
    if is_empty and (withheld := [name for name in _finish_reasons(fields) if name in _WITHHELD]):
        return [_failed(withheld[0])]
    return found


def _status(fields: Fields) -> str | None:
    if fields.keys().isdisjoint((*FINISH_KEYS, "status")):
        return None
    names = _finish_reasons(fields)
    if any(name in _TOKEN_LIMITS for name in names) or str(fields.get("status")) == CUT_OFF:
        return CUT_OFF
    return ANSWERED if names else None


def _finish_reasons(fields: Fields) -> list[str]:
    reasons = [fields.get(key) for key in FINISH_KEYS]
    # SGLang has {"meta_info": {"finish_reason": {"type": "length"}}}.
    for _ in range(2):
        reasons = [
            next(filter(None, map(fields_of(each).get, ("reason", "finish_reason", "type"))), None)
            if fields_of(each)
            else each
            for each in reasons
            if each
        ]
    # An enumeration prints as FinishReason.MAX_TOKENS.
    return [reason.lower().rpartition(".")[2] for reason in reasons if isinstance(reason, str) and reason]


def _calls(fields: Fields, depth: int = 0) -> list[Any]:
    """The arguments of each tool call."""
    is_call = depth or str(fields.get("type")) in _CALL_TYPES
    if is_call and (arguments := [fields[key] for key in _ARGUMENT_KEYS if fields.get(key) is not None]):
        return arguments[:1]
    if depth > 2 or fields.keys().isdisjoint(_CALL_KEYS):
        return []
    held = [as_plain(fields.get(key)) for key in _CALL_KEYS]
    calls = [call for each in held for call in (each if isinstance(each, list) else [each])]
    return [
        found
        for call in calls
        if isinstance(call, dict)
        for found in _calls(with_plain_keys(call), depth + 1)
    ]


def _from_list(items: list[Any], key: str, shape: AnswerShape, status: str | None, depth: int) -> list[Reply]:
    """Nothing, if the list is itself an answer."""
    if not items and key in ("choices", "candidates", "messages", *_PART_LISTS):
        return replies_of(None, shape, key, status)
    if shape.is_one_answer(items):
        return []
    items = [as_plain(item) for item in items]
    objects = [item for item in items if isinstance(item, dict)]
    roles = [str(item.get("role") or item.get("from") or "") for item in objects]
    types = {str(item.get("type") or "") for item in objects}
    if key == "messages" or any(role in (*_PROMPT_ROLES, "tool") for role in roles):
        turns = [
            (role, item)
            for role, item in zip(roles, objects, strict=True)
            if role in (*_MODEL_ROLES, *_PROMPT_ROLES)
        ]
        # A chat that ends with the user's turn is only a prompt, whatever examples it holds.
        said = turns[-1][1] if turns and turns[-1][0] in _MODEL_ROLES else None
        return replies_of(said, shape, "", status, depth)
    are_typed = bool(objects) and "" not in types and (key == "output" or types != {"message"})
    if key in _PART_LISTS or (are_typed and key not in _SAMPLE_LISTS):
        parts = [item for item in items if _is_said(item, shape)]
        return [
            _joined([each for part in parts for each in replies_of(part, shape, "", status, depth)], status)
        ]
    return [reply for item in items for reply in replies_of(item, shape, "", status, depth)]


def _is_said(part: Any, shape: AnswerShape) -> bool:
    if not isinstance(part, dict):
        return isinstance(part, str)
    if str(part.get("type")) in _REASONING_TYPES or part.get("thought") is True:
        return False
    return is_envelope(with_plain_keys(part), shape)


def _joined(parts: Sequence[Reply], status: str | None) -> Reply:
    """The parts of one message as one reply."""
    said = [part for part in parts if not part.problem and part.whole != ""] or parts[:1]
    if len(said) > 1:
        return _from_text("\n".join(as_text(part.whole) for part in said), status)
    reply = said[0] if said else Reply(None, problem="has no reply")
    return reply._replace(status=status) if status and reply.status == ANSWERED else reply
