"""Which instance each reply answers: by id or file name, by row number, or by its place in the file."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from maze_explorer.errors import DataError, SettingsError
from maze_explorer.exits.scoring.replies.questions import Questions
from maze_explorer.exits.scoring.replies.rows import NAME_FIELDS, NUMBER_FIELDS, Replies, Row
from maze_explorer.outputs.matches import NO_ROW
from maze_explorer.validation import one_of

MATCHES = ("auto", "id", "line")

_PROBE = 2000
_ROW_NUMBER = re.compile(r"(?:(?:request|req|row|task|sample|item|id)[-_ ]?)?([0-9]{1,9})", re.IGNORECASE)
_BINDING_FIELDS = ("instance_id", "custom_id", "uid", "file_name", "filename")
"""If these name no instance, the replies belong to another dataset. Other ids may be a script's own."""


@dataclass(frozen=True)
class Matching:
    """`places` has each reply's row in the split, or NO_ROW. `field` is None for a match by line."""

    split: str
    places: list[int]
    field: str | None
    warnings: tuple[str, ...] = ()
    is_certain: bool = False
    """Only an id tells one dataset from another: file names and row numbers recur."""

    @property
    def found(self) -> int:
        return len(self.places) - self.places.count(NO_ROW)


def match_replies(
    replies: Replies, questions: Questions, split: str | None, match: str, keep_alive: Callable[[], None]
) -> Matching:
    """`keep_alive` is called now and then during a long search, and cancels it by raising."""
    matching = _match(replies, questions, split, match, keep_alive)
    count, sizes = len(replies.rows), questions.sizes
    alike = [name for name, size in sizes.items() if size == count]
    if matching.is_certain or not alike or matching.split in alike:
        return matching
    doubt = (
        f"The {matching.split} split has size {sizes[matching.split]:,}, but the number of "
        f"replies, {count:,}, is the size of {' and '.join(alike)}. Check the split."
    )
    return replace(matching, warnings=(*matching.warnings, doubt))


def _match(
    replies: Replies, questions: Questions, split: str | None, match: str, keep_alive: Callable[[], None]
) -> Matching:
    rows, sizes = replies.rows, questions.sizes
    if not sizes:
        raise SettingsError("num_test", "these settings make no instances; use 1 or more")
    usual = one_of("split", split, sizes) if split is not None else _usual_split(sizes)
    fields = {field for row in rows for field, _ in row.ids} if match != "line" else set()
    if fields & {*NAME_FIELDS}:
        matching = _in_best_split(rows, usual, questions, keep_alive, split_is_fixed=split is not None)
        if matching.found:
            return matching
    if usual is None:
        raise SettingsError("split", f"say which split the replies are for: {', '.join(sizes)}")
    for field in (*NUMBER_FIELDS, *NAME_FIELDS):
        if field in fields and (numbered := _by_number(rows, field, usual, sizes[usual])):
            return numbered
    if binding := fields & {*_BINDING_FIELDS} or (match == "id" and fields):
        raise _foreign_ids(replies, binding, usual, next(questions.names(usual))[0])
    if match == "id":
        raise SettingsError("match", f"{replies.name} has no instance_id or file_name; use auto or line")
    return _by_line(rows, usual, sizes[usual], fields)


def _usual_split(sizes: Mapping[str, int]) -> str | None:
    return "test" if "test" in sizes else next(iter(sizes)) if len(sizes) == 1 else None


def _in_best_split(
    rows: Sequence[Row],
    usual: str | None,
    questions: Questions,
    keep_alive: Callable[[], None],
    *,
    split_is_fixed: bool,
) -> Matching:
    """The other splits are searched only while most of the ids are still unexplained."""
    with_ids = sum(bool(row.ids) for row in rows)
    tried: list[Matching] = []
    for split in sorted(questions.sizes, key=lambda name: (name != usual, questions.sizes[name])):
        names = questions.names(split)
        head = list(islice(names, _PROBE))
        # A large split that was not asked for is read in full only if its start gives a reason.
        worth_it = split == usual or _by_name(rows, split, head, keep_alive).found
        tried.append(_by_name(rows, split, chain(head, names if worth_it else ()), keep_alive))
        if 2 * tried[-1].found > with_ids:
            break
    best = max(tried, key=lambda matching: matching.found)
    if not split_is_fixed or best.split == usual:
        return best
    elsewhere = f"{best.found:,} of the ids belong to the {best.split} split"
    if not tried[0].found:
        raise SettingsError("split", f"{elsewhere}, and none to {usual}; use {best.split}")
    return replace(tried[0], warnings=(f"{elsewhere}.",))


def _by_name(
    rows: Sequence[Row], split: str, names: Iterable[tuple[str, str]], keep_alive: Callable[[], None]
) -> Matching:
    known, ids = {}, set()
    for place, (instance_id, file_name) in enumerate(names):
        ids.add(instance_id)
        known[instance_id.lower()] = place
        known[_stem(file_name)] = place
        if place % 200 == 0:
            keep_alive()
    places, used = [], Counter[str]()
    for row in rows:
        field, place = _look_up(row, known)
        places.append(place)
        used[field] += place != NO_ROW
    has_an_id = any(value in ids for row in rows for _, value in row.ids)
    return Matching(split, places, used.most_common(1)[0][0], is_certain=has_an_id)


def _look_up(row: Row, known: Mapping[str, int]) -> tuple[str, int]:
    for field, value in row.ids:
        place = known.get(value.lower(), known.get(_stem(value), NO_ROW))
        if place != NO_ROW and field in NAME_FIELDS:
            return field, place
        if field == "instance_id" and not value.isdigit():
            break  # Every dataset has the same file names, so they cannot overrule an id.
    return "", NO_ROW


def _stem(path: str) -> str:
    """A file's name without its folders and its ending."""
    name = path.lower().replace("\\", "/").rpartition("/")[2]
    return name.rpartition(".")[0] or name


def _by_number(rows: Sequence[Row], field: str, split: str, size: int) -> Matching | None:
    written = [dict(row.ids).get(field) for row in rows]
    numbers = [int(found[1]) if (found := _ROW_NUMBER.fullmatch(text or "")) else None for text in written]
    given = [number for number in numbers if number is not None]
    if 2 * sum(number <= size for number in given) <= len(rows):
        return None
    first = int(0 not in given and (size in given or len(set(given)) == max(given)))
    places = [NO_ROW if n is None or not 0 <= n - first < size else n - first for n in numbers]
    doubt = f"{field!r} was taken to count rows from {first}. Give each reply its instance_id to be sure."
    return Matching(split, places, field, () if 0 in given or size in given else (doubt,))


def _by_line(rows: Sequence[Row], split: str, size: int, unused: set[str]) -> Matching:
    warnings = []
    if len(rows) != size:
        warnings.append(
            f"{len(rows):,} {'row was' if len(rows) == 1 else 'rows were'} matched by line "
            f"to {size:,} instance{'s' * (size != 1)}. One row left out or added shifts all that "
            "follow it; give each reply its instance_id to be sure."
        )
    if unused:
        warnings.append(f"{min(unused)!r} names no instance, so the rows were matched by line.")
    return Matching(split, [n if n < size else NO_ROW for n in range(len(rows))], None, tuple(warnings))


def _foreign_ids(replies: Replies, fields: set[str], split: str, first_id: str) -> DataError:
    line, field, value = next(
        (row.line, *pair) for row in replies.rows for pair in row.ids if pair[0] in fields
    )
    problem = (
        f"no {field} names an instance of the {split} split: this one is {value[:80]!r}, and its first is "
        f"{first_id!r}. Use the dataset and split that the replies were made for, or set match to line"
    )
    return DataError(replies.name, problem, line)
