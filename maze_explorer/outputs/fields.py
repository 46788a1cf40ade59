"""Which key or column of a row holds the model's output."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from maze_explorer.errors import SettingsError
from maze_explorer.outputs.answers import AnswerReader, Row
from maze_explorer.outputs.ask_files import RESPONSE, asked_in
from maze_explorer.outputs.envelopes import ENVELOPE_KEYS, FINISH_KEYS, OUTPUT_KEYS, failure_of, replies_in
from maze_explorer.outputs.ids import HOLDER_KEYS, id_rank
from maze_explorer.outputs.record import plain_name, with_plain_keys

_DERIVED = re.compile("filtered|parsed|extracted")
_OUTPUT_WORD = re.compile("pred|output|generat|complet|response|model|sample[ds]|unmasked")
# Keys come in lower case, which joins the words of groundTruth and targetPath.
GIVEN_WORD = re.compile(
    r"(?<![a-z])(?:(?:ground)?truth|true|gt|target|gold|label|reference|correct|expected|solution|subgoal"
    r"|prompt|question|instruction|query|input|anchor|mask|history)(?:s|ids|path|cells|tokens|text)?(?![a-z])"
)
# The last word says what a key holds: model_input and pred_mask are no outputs, whoever made them.
_NO_OUTPUT = re.compile(
    r"(?:^|_)(?:mask|pos|position|prompt|input|subgoal|history|logprob|id|name|version)s?(?:_ids|_tokens|_text)?$"
    r"|reasoning|think|thought|rationale|explanation|^(?:model|reward_model|modelinput|error|status|context|arguments)$"
)
_DATE_OR_DECIMAL = re.compile(r"\d{4}-\d\d-\d\d|[-+]?\d[\d.]*+,\d++(?:[eE][-+]?\d+)? ?[a-z%]{0,3}$")
_PROSE = re.compile(r"[^\W\d][,.:]? [^\W\d]")
_SAMPLE_STEMS = ("sample", "run", "trial", "attempt", "rollout")
_NUMBERED = re.compile(r"(.*?)(\d{1,4})")
_MOST_KEYS = 200
_MOST_VALUES = 40


@dataclass(frozen=True)
class Fields:
    """A row is read from the first of `outputs` that it has. With none, each row is itself an output."""

    outputs: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    """In place of `outputs`, the keys that together make an answer."""
    rivals: tuple[str, ...] = ()
    """Keys that have as good a claim to be the output, and hold something else."""
    alternatives: tuple[str, ...] = ()
    """Where the output may be instead, should the chosen key turn out to hold the targets, or nothing."""
    are_samples: bool = False
    """Each of `outputs` is a sample."""

    @property
    def keys(self) -> tuple[str, ...]:
        return self.columns or self.outputs


def known_output_keys(reader: AnswerReader) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*reader.output_keys, *OUTPUT_KEYS, *reader.neutral_keys]))


def choose_fields(rows: Sequence[Row], field: str | None, reader: AnswerReader) -> Fields:
    """From the first rows that are objects."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    if field is not None:
        if plain_name(field) not in names:
            raise SettingsError("field", f"no row has {field!r}; {_on_offer(names)}")
        return Fields((plain_name(field),), reader.columns_with(plain_name(field), rows))
    if not rows:
        return Fields()
    if all(map(asked_in, rows)):
        return Fields((RESPONSE,))

    known = (*known_output_keys(reader), *ENVELOPE_KEYS, *HOLDER_KEYS, *FINISH_KEYS, *reader.dataset_keys)
    named = [key for key in dict.fromkeys([*reader.output_keys, *OUTPUT_KEYS]) if key in names]
    if not named and (samples := _sample_columns(names, rows, reader)):
        return Fields(samples, are_samples=True)
    columns = reader.answer_columns(names)
    unlisted = [
        name
        for name in names[:_MOST_KEYS]
        if name not in (*known, *columns) and id_rank(name) is None and _may_be_output(name)
    ]
    answering = [key for key in unlisted if _holds_answers(rows, key, reader)]
    named_alike = sorted(filter(_OUTPUT_WORD.search, answering), key=lambda key: bool(GIVEN_WORD.search(key)))
    wrapped = [key for key in ENVELOPE_KEYS if key in names and _is_wrapped(rows, key, reader)]
    outputs = [*named, *wrapped, *named_alike]
    neutral = [key for key in reader.neutral_keys if key in names]
    if not (found := [*outputs, *neutral]):
        return _by_content(names, unlisted, answering, columns)

    # An output that is never readable is still the output: the target beside it would score 100%.
    eligible = [key for key in outputs if not _may_be_target(key)] or outputs or neutral
    best = next((key for key in eligible if _holds_answers(rows, key, reader)), eligible[0])
    beside = {key for row in rows if best in row for key in row} - {best}
    columns = columns if best in columns else reader.columns_with(best, rows)
    rivals = [
        key
        for key in dict.fromkeys(outputs or [*neutral, *answering])
        if key in beside
        and key not in columns
        and not _DERIVED.search(key)
        and _differs(rows, key, best, reader)
    ]
    if best in outputs and not _may_be_target(best):
        others = [key for key in (*answering, *neutral) if key in beside and key not in columns]
        if _holds_answers(rows, best, reader):
            others = [key for key in others if key not in neutral]
        alternatives = [key for key in others if _differs(rows, key, best, reader)]
        alternatives += _alternatives_within(rows, best, reader)
    else:
        alternatives = _alternatives(rows, (best, *columns), reader)
    return Fields(
        (best, *(key for key in found if key != best and key not in beside)),
        columns,
        tuple(rivals),
        tuple(alternatives),
    )


def _by_content(
    names: list[str], unlisted: list[str], answering: list[str], columns: tuple[str, ...]
) -> Fields:
    if columns and not answering:
        return Fields(columns=columns)
    if len(only := answering or unlisted) == 1:
        return Fields(tuple(only))
    if not unlisted and "error" in names:
        return Fields(("response",))  # Every request failed.
    raise SettingsError(
        "field", f"cannot tell which key or column holds the outputs; {_on_offer(answering or names)}"
    )


def _sample_columns(names: Sequence[str], rows: Sequence[Row], reader: AnswerReader) -> tuple[str, ...]:
    """Such as response_1 to response_3, unless each holds only one step of an answer."""
    series: dict[str, dict[int, str]] = {}
    for found in filter(None, map(_NUMBERED.fullmatch, names)):
        series.setdefault(found[1].rstrip("_"), {})[int(found[2])] = found[0]
    for stem, keys in series.items():
        is_output = stem in (*known_output_keys(reader), *_SAMPLE_STEMS) or _OUTPUT_WORD.search(stem)
        counts_up = len(keys) > 1 and min(keys) <= 1 and max(keys) - min(keys) < len(keys)
        if is_output and counts_up and _may_be_output(stem) and _holds_answers(rows, keys[min(keys)], reader):
            return tuple(keys[number] for number in sorted(keys))
    return ()


def _alternatives(rows: Sequence[Row], taken: Sequence[str], reader: AnswerReader) -> list[str]:
    """Beside a name that a target can have too, even a refusal or a gap may be the model's output."""
    found = []
    for key in islice(dict.fromkeys(key for row in rows for key in row), _MOST_KEYS):
        if key in (*taken, *FINISH_KEYS, *reader.dataset_keys) or id_rank(key) is not None:
            continue
        values = [row[key] for row in rows[:_MOST_VALUES] if row.get(key) not in (None, "")]
        if key == "error":
            may_be = any(failure_of(row) for row in rows)
        elif not _may_be_output(key.replace("solution", "output")):
            may_be = False
        elif key in HOLDER_KEYS and any(isinstance(value, dict) for value in values):
            inner = {name for value in values if isinstance(value, dict) for name in with_plain_keys(value)}
            may_be = not inner.isdisjoint(OUTPUT_KEYS) or (
                not inner.isdisjoint(reader.object_keys) and _differs(rows, key, taken[0], reader)
            )
        elif _holds_answers(rows, key, reader):
            may_be = _differs(rows, key, taken[0], reader)
        elif values:
            may_be = any(isinstance(value, str) and _PROSE.search(value) for value in values)
        else:
            may_be = bool(_OUTPUT_WORD.search(key))
        if may_be:
            found.append(key)
    return found


def _alternatives_within(rows: Sequence[Row], key: str, reader: AnswerReader) -> list[str]:
    """An object under `result` may be a whole row, with its target. Under `response` it is the model's."""
    objects = [each for each in _answers(rows, key, reader) if key == "result" and isinstance(each, dict)]
    objects = list(map(with_plain_keys, objects))
    taken = [name for name in reader.object_keys if any(name in each for each in objects)]
    return [f"{key}.{name}" for name in _alternatives(objects, taken, reader)] if taken else []


def _holds_answers(rows: Sequence[Row], key: str, reader: AnswerReader) -> bool:
    return any(
        reader.holds_answer(each) and not (isinstance(each, str) and _DATE_OR_DECIMAL.match(each))
        for each in _answers(rows, key, reader)
    )


def _differs(rows: Sequence[Row], key: str, other: str, reader: AnswerReader) -> bool:
    """Whether `key` holds answers, and not those of `other`."""
    pairs = (_answers(rows, each, reader, both=(key, other)) for each in (key, other))
    return _holds_answers(rows, key, reader) and not all(map(reader.same_answer, *pairs))


def _answers(rows: Sequence[Row], key: str, reader: AnswerReader, both: Sequence[str] = ()) -> Iterator[Any]:
    having = (row for row in rows if all(row.get(each) is not None for each in (key, *both)))
    return (replies_in(row, key, reader)[0].answer for row in islice(having, _MOST_VALUES))


def _is_wrapped(rows: Sequence[Row], key: str, reader: AnswerReader) -> bool:
    values = [row[key] for row in rows[:_MOST_VALUES] if row.get(key) is not None]
    if key in ("choices", "candidates") and not any(
        isinstance(each, dict) for value in values if isinstance(value, list) for each in value
    ):
        return False
    answers = list(_answers(rows, key, reader))
    if key in ("messages", "conversations"):
        return any(answer is not None for answer in answers)
    return any(isinstance(value, dict | list) for value in values) or any(map(reader.holds_answer, answers))


def _may_be_target(name: str) -> bool:
    """As expected_output may, and predicted_label may not."""
    return bool(GIVEN_WORD.search(name)) and not name.startswith(("pred", "model", "generated"))


def _may_be_output(name: str) -> bool:
    if name.endswith("_ids") and not GIVEN_WORD.search(name):
        return True
    return not _NO_OUTPUT.search(name) and bool(_OUTPUT_WORD.search(name) or not GIVEN_WORD.search(name))


def _on_offer(keys: Sequence[str]) -> str:
    return f"name one of {', '.join(filter(None, keys[:20]))}" if any(keys) else "the rows have no keys"
