"""The quick way to read a line of xlm-core's gives what the general one does."""

from hypothesis import given, settings
from hypothesis import strategies as st

import maze_explorer as mx
from maze_explorer.outputs.answers import Reply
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


@settings(max_examples=400)
@given(lines(), st.sampled_from(CHANGES))
def test_it_agrees_or_declines(text, changes):
    reading = mx.Reading(**PLAIN | changes)
    if quick := logged_walk(text, reading):
        assert plain(quick) == plain(walk_of(as_written(Reply(text, text), MAZE), {}, reading))


def test_it_takes_the_usual_line():
    walk = logged_walk("[PAD] 22 24 [BOS] 22 23 24 [EOS] [PAD] [PAD]", mx.Reading(**PLAIN))
    assert (walk.prompt.tolist(), walk.tokens.tolist()) == ([22, 24], [22, 23, 24])
