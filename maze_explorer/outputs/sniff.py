"""The parts of a reading that any task needs, from the structure of a file's first records."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from maze_explorer.errors import SettingsError
from maze_explorer.outputs.answers import ANSWERED, AnswerShape, Reply
from maze_explorer.outputs.envelopes import ENVELOPE_KEYS, FINISH_KEYS, OUTPUT_KEYS, failure_of
from maze_explorer.outputs.ids import HOLDER_KEYS, id_rank
from maze_explorer.outputs.note import Doubt, Note, Sniffed, Warn
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.record import BLANK, ITSELF, Fields, Record, fields_of, plain_name, value_at
from maze_explorer.outputs.replies import is_unclosed, numbered_columns, replies_for, unstacked
from maze_explorer.plurals import counted

# Keys come in lower case, which joins the words of groundTruth and targetPath.
GIVEN_WORD = re.compile(
    r"(?<![a-z])(?:(?:ground)?truth|true|gt|target|gold|label|reference|correct|expected|solution|subgoal"
    r"|prompt|question|instruction|query|input|anchor|mask|history)(?:s|ids|path|cells|tokens|text)?(?![a-z])"
)
_OUTPUT_WORD = re.compile("pred|output|generat|complet|response|model|sample[ds]|unmasked")
# The last word says what a key holds: model_input and pred_mask are no outputs, whoever made them.
_NO_OUTPUT = re.compile(
    r"(?:^|_)(?:mask|pos|position|prompt|input|subgoal|history|logprob|id|name|version)s?(?:_ids|_tokens|_text)?$"
    r"|reasoning|think|thought|rationale|explanation|^(?:model|reward_model|modelinput|error|status|context|arguments)$"
)
_DERIVED = re.compile("filtered|parsed|extracted")
_DATE_OR_DECIMAL = re.compile(r"\d{4}-\d\d-\d\d|[-+]?\d[\d.]*+,\d++(?:[eE][-+]?\d+)? ?[a-z%]{0,3}$")
_SAMPLE_STEMS = ("sample", "run", "trial", "attempt", "rollout")
_BREAKS_OFF = re.compile(r"(?:[a-z]{2}|[,(\[>-])\s*+\Z")
_MOST_KEYS = 200
_MOST_VALUES = 40
_MOST_ITEMS = 6


def output_keys(shape: AnswerShape) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*shape.output_keys, *OUTPUT_KEYS, *shape.neutral_keys]))


def sniff_field(head: Sequence[Record], reading: Reading, shape: AnswerShape) -> Sniffed:
    records = [record for record in head if not record.problem and record.value is not BLANK]
    if reading.field is not None:
        return Sniffed(replace(reading, field=_given_field(reading.field, records)))
    if objects := [record for record in records if isinstance(record.value, dict)]:
        return _among_keys(objects, reading, shape)
    return _among_items(records, reading, shape)


def _given_field(given: str, records: Sequence[Record]) -> str:
    if given == ITSELF:
        return given
    field, rows = plain_name(given), [fields_of(record.value) for record in records]
    names = list(dict.fromkeys(name for row in rows for name in (*row, *numbered_columns(row))))
    is_there = not {field, *field.split(",")}.isdisjoint(names)
    if is_there or any(value_at(row, field) is not None for row in rows) or all(map(failure_of, rows)):
        return field
    raise SettingsError("field", f"no row has {given!r}; {_on_offer(names)}")


def _among_keys(records: Sequence[Record], reading: Reading, shape: AnswerShape) -> Sniffed:
    """By its name, the output is what a model makes. A name that a target can have too comes last."""
    rows: list[Fields] = [record.value for record in records]
    names = list(dict.fromkeys(name for row in rows for name in row))[:_MOST_KEYS]
    if "text" in names and not set(FINISH_KEYS).isdisjoint(names):
        # A server sends the ids of its own tokenizer beside the text.
        names = [name for name in names if not name.endswith("_ids")]

    @cache
    def holds_answers(key: str) -> bool:
        return _holds_answers(records, replace(reading, field=key), shape)

    named = [key for key in output_keys(shape) if key in names and key not in shape.neutral_keys]
    stems = [] if named else [stem for stem in _output_stems(rows[0], shape) if holds_answers(stem)]
    known = (*output_keys(shape), *ENVELOPE_KEYS, *HOLDER_KEYS, *FINISH_KEYS, *shape.dataset_keys)
    parts = list(filter(shape.step_columns.fullmatch, names)) if shape.step_columns else []
    parts += [key for stem in stems for key in numbered_columns(rows[0])[stem].values()]
    unlisted = [key for key in names if key not in (*known, *parts) and id_rank(key) is None]
    answering = [key for key in filter(_may_be_output, unlisted) if holds_answers(key)]
    wrapped = [
        key for key in ENVELOPE_KEYS if key in names and (_is_wrapped(rows, key) or holds_answers(key))
    ]
    outputs = sorted([*named, *stems, *wrapped, *filter(_OUTPUT_WORD.search, answering)], key=_may_be_target)
    neutral = [key for key in shape.neutral_keys if key in names]

    if not outputs and all(map(failure_of, rows)):
        return Sniffed(replace(reading, field="response"))
    # An output that is never readable is still the output: the target beside it would score 100%.
    if not (eligible := [key for key in outputs if not _may_be_target(key)] or outputs or neutral):
        eligible = answering or ([ITSELF] if len(parts) > 2 else list(filter(_may_be_output, unlisted)))
        if len(eligible) != 1:
            problem = f"cannot tell which key or column holds the outputs; {_on_offer(answering or names)}"
            raise SettingsError("field", problem)
    best = next(filter(holds_answers, eligible), eligible[0])
    beside = {key for row in rows if best in row for key in row} if best in names else set(names)
    rivals = [
        key
        for key in dict.fromkeys([*(outputs or [*neutral, *answering]), *["text"] * best.endswith("_ids")])
        if key != best and key in beside and not _DERIVED.search(key) and holds_answers(key)
    ]
    others = [
        key for key in _other_outputs(rows, best, unlisted, best in neutral, shape) if key not in rivals
    ]
    doubts = [
        Doubt(code, f"The rows have {key!r} beside {best!r}, which {claim}.", warn, {"field": key})
        for keys, code, claim, warn in (
            (rivals, "rival_field", "may be the target or another run's output", Warn.IF_DIFFERENT),
            (others, "copied_truth", "may be the target", Warn.IF_PERFECT),
            (answering, "rival_field", "may not be the output", Warn.IF_BETTER),
        )
        for key in keys
        if key != best
    ]
    varying = [key for key in (*outputs, *neutral) if key != best and key not in beside]
    return Sniffed(replace(reading, field=",".join([best, *varying])), tuple(doubts))


def _output_stems(row: Fields, shape: AnswerShape) -> Iterator[str]:
    for stem, numbers in numbered_columns(row).items():
        is_output = stem in (*output_keys(shape), *_SAMPLE_STEMS) or _OUTPUT_WORD.search(stem)
        if is_output and _may_be_output(stem) and len(numbers) > 1 and min(numbers) <= 1:
            yield stem


def _other_outputs(
    rows: Sequence[Fields], best: str, unlisted: Sequence[str], is_neutral: bool, shape: AnswerShape
) -> Iterator[str]:
    """Where a model's output may be if `best` holds the targets. Even a refusal is one."""
    ambiguous = [key for key in ("solution", "sample") if is_neutral]
    within = [f"{best}.{key}" for key in fields_of(rows[0].get(best)) if best == "result"]
    for path in (*ambiguous, *(key for key in unlisted if _may_be_output(key)), *within):
        key, values = path.rpartition(".")[2], [value_at(row, path) for row in rows[:_MOST_VALUES]]
        is_said = any(isinstance(each, list | dict) or re.search(r"\w\W* \w", str(each)) for each in values)
        if is_said and key not in shape.object_keys and not _DATE_OR_DECIMAL.match(str(values[0])):
            yield path


def _among_items(records: Sequence[Record], reading: Reading, shape: AnswerShape) -> Sniffed:
    """The items of rows such as (prompt, reply) are fields. Other lists hold samples, or one answer."""
    itself, rows = replace(reading, field=ITSELF), [record.value for record in records[:_MOST_VALUES]]
    size = len(rows[0]) if rows and isinstance(rows[0], list) else 0
    if not 1 < size <= _MOST_ITEMS or not all(isinstance(row, list) and len(row) == size for row in rows):
        return Sniffed(itself)
    places = [
        str(at) for at in range(size) if _holds_answers(records, replace(reading, field=str(at)), shape)
    ]
    is_numbered = all(type(row[0]) is int and not isinstance(row[1], int | float) for row in rows)
    if not places or (not is_numbered and all(map(shape.is_one_answer, rows))):
        return Sniffed(itself)
    if len(places) == 1:
        reason = f"Item {places[0]} of each row was taken for the output, but the items may be samples."
        doubts = [Doubt("items", reason, Warn.IF_DIFFERENT, {"field": ITSELF})] * (len(rows) < _MOST_ITEMS)
        is_plain = is_numbered or records[0].is_tuple
        return Sniffed(replace(reading, field=places[0]), () if is_plain else tuple(doubts))
    reason = "The items of each row were scored as samples, but one may be a prompt or a target."
    lengths = [sum(len(str(row[at])) for row in rows) for at in range(size)]
    are_unlike = records[0].is_tuple or (len(rows) >= _MOST_ITEMS and max(lengths) > 3 * min(lengths))
    return Sniffed(itself, (Doubt("items", reason, Warn.IF_DIFFERENT, {"field": places[-1]}),) * are_unlike)


def _holds_answers(records: Sequence[Record], reading: Reading, shape: AnswerShape) -> bool:
    field = reading.field or ITSELF
    having = (
        each for each in unstacked(records, field) if value_at(fields_of(each.value), field) is not None
    )
    answers = (replies_for(each, reading, shape)[0].answer for each in islice(having, _MOST_VALUES))
    return any(shape.holds_answer(each) and not _DATE_OR_DECIMAL.match(str(each)[:40]) for each in answers)


def _is_wrapped(rows: Sequence[Fields], key: str) -> bool:
    """As opposed to a word such as "pass", the options of a question, or a chat that is only a prompt."""
    texts = (str(row.get(key)) for row in rows[:_MOST_VALUES])
    sign = r"""['"](?:assistant|model|gpt)['"]""" if key in ("messages", "conversations") else r"\A\[?\{"
    return any(re.search(sign, text) for text in texts)


def _may_be_target(name: str) -> bool:
    """As expected_output may, and predicted_label may not."""
    return bool(GIVEN_WORD.search(name)) and not name.startswith(("pred", "model", "generated"))


def _may_be_output(name: str) -> bool:
    if name.endswith("_ids") and not GIVEN_WORD.search(name):
        return True
    return not _NO_OUTPUT.search(name) and bool(_OUTPUT_WORD.search(name) or not GIVEN_WORD.search(name))


def _on_offer(keys: Sequence[str]) -> str:
    return f"name one of {', '.join(keys[:20])}" if keys else "the rows have no keys"


def sniff_reasoning(replies: Sequence[Reply], reading: Reading) -> Sniffed:
    """A prompt that ends with <think> shows in replies that close a thought, beside others that break off."""
    closed = sum(reply.starts_in_reasoning for reply in replies)
    unclosed = [reply for reply in replies if closed and is_unclosed(reply)]
    broken = sum(reply.status != ANSWERED or bool(_BREAKS_OFF.search(reply.whole[-9:])) for reply in unclosed)
    # A model that does not reason writes a stray closing mark now and then.
    is_opened = 10 * closed > len(unclosed) and 4 * broken >= len(unclosed)
    reading = reading.completed(prompt_opens_reasoning=is_opened)
    if not unclosed:
        return Sniffed(reading)
    text = (
        f"{counted(closed, 'reply closes', 'replies close')} a thought without opening it, as when the "
        f"prompt ends with <think>. The {counted(len(unclosed), 'reply', 'replies')} without that mark "
        f"{'count as cut off' if reading.prompt_opens_reasoning else 'count as finished'}."
    )
    other = {"prompt_opens_reasoning": not reading.prompt_opens_reasoning}
    doubt = Doubt("open_thoughts", text, Warn.IF_DIFFERENT, other)
    return Sniffed(reading, (doubt,), (Note("open_thoughts", text),))
