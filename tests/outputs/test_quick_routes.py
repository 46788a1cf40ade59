"""Each quick way to read a common reply gives what the general one does."""

from itertools import combinations, product
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import maze_explorer as mx
from maze_explorer.outputs import envelopes, final_answer
from maze_explorer.outputs.answers import Reply
from maze_explorer.planning.parse import sequences
from maze_explorer.planning.parse.shape import walk_shape
from maze_explorer.planning.parse.walks import as_written, logged_walk, walk_of

MAZE = mx.PlanningSettings(tier="easy").maze
PLAIN = {"values": "cells", "mask": "none", "padding": "none", "skip_start": True, "pairs": "cells"}
CHANGES = [
    *[{}] * 8,
    *({name: value} for name, value in [("values", "ids"), ("padding", "0"), ("skip_start", False)]),
    *({name: value} for name, value in [("pairs", "rooms"), ("eos_id", 3), ("token_offset", 2)]),
]
NUMBERS = st.lists(st.sampled_from(["0", "1", "3", "007", "22", "440", "99999999"]), min_size=1, max_size=12)
STRAYS = ["[PAD]", "[EOS]", "[BOS]", "[MASK]", "-1", "1.5", "123456789012", "x", "", "٣"]


@st.composite
def lines(draw):
    words = [*draw(st.lists(st.sampled_from(["[PAD]", "[CLS]"]), max_size=2)), *draw(NUMBERS), "[BOS]"]
    words += [*draw(NUMBERS), *["[EOS]"] * draw(st.booleans()), *["[PAD]"] * draw(st.integers(0, 3))]
    if draw(st.integers(0, 2)) == 2:
        words.insert(draw(st.integers(0, len(words))), draw(st.sampled_from(STRAYS)))
    return " ".join(words)


def plain(walk):
    return [each.tolist() if hasattr(each, "tolist") else each for each in walk]


@pytest.mark.slow
@settings(max_examples=400)
@given(lines(), st.sampled_from(CHANGES))
def test_a_logged_line(text, changes):
    reading = mx.Reading(**PLAIN | changes)
    if quick := logged_walk(text, reading):
        assert plain(quick) == plain(walk_of(as_written(Reply(text, text), MAZE), {}, reading))


def test_the_usual_line_is_taken():
    walk = logged_walk("[PAD] 22 24 [BOS] 22 23 24 [EOS] [PAD] [PAD]", mx.Reading(**PLAIN))
    assert (walk.prompt.tolist(), walk.tokens.tolist()) == ([22, 24], [22, 23, 24])


@given(st.lists(st.tuples(st.integers(-1, 21), st.integers(0, 21)), min_size=1, max_size=5))
def test_pairs_as_the_prompt_asks(pairs):
    reply = Reply(*[", ".join(map(str, pairs))] * 2)
    with patch.object(sequences, "asked_pairs", return_value=[]):
        general = as_written(reply, MAZE)
    assert plain(as_written(reply, MAZE)) == plain(general)


def test_bare_tokens_cannot_spell_a_mark():
    letters = set(final_answer._OF_BARE_TOKENS.decode().lower())
    assert [part for part in final_answer._PARTS_OF_MARKS if set(part) <= letters] == []


# Not the quick route's own set, or a key that it lacks would never be tried.
ROW_KEYS = [*envelopes.FINISH_KEYS, *envelopes._CALL_KEYS, *envelopes._REASONING_KEYS]
ROW_KEYS += ["status", "type"]
OTHER_KEYS = ["error", "status_code", "role", "index"]
ROW_VALUES = ["length", "error", "thinking", "user", "stop", "cut_off", "tool_use", 500]
ROW_VALUES += [{"message": "overloaded"}, {"arguments": "22"}]
REPLIES = ["22 23", "", " ", "<think>22", "a</think>22", "Error code: 429", [22, 23], [22, "x"]]


@pytest.mark.parametrize("others", [*zip(ROW_KEYS + OTHER_KEYS), *combinations(OTHER_KEYS, 2)])
def test_a_reply_in_a_plain_row(others):
    shape = walk_shape(MAZE)
    for value, key, beside in product(REPLIES, [*envelopes.REPLY_KEYS, "prediction"], ROW_VALUES):
        arguments = {key: value, **dict.fromkeys(others, beside), "arguments": "23"}, key, value, shape
        assert envelopes.replies_in(*arguments) == envelopes._from_object(*arguments, None, 0)
