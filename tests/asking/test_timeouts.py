"""On a simulated clock, so that no test depends on the machine's speed."""

import asyncio
import json
import selectors
from collections import Counter

import openai
import pytest

import maze_explorer as mx
from maze_explorer.asking import requests
from tests.mock_chat import completion, question_in

TIMEOUT, FOR_EVER = 100, 10**6


class Skipping(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        self.now += timeout or 0
        return super().select(0)


class Loop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._clock = Skipping()
        super().__init__(self._clock)

    def time(self):
        return self._clock.now


@pytest.fixture
def ask_slow(ask, server, monkeypatch):
    """`seconds(row, requests under way)` is a reply's time. It gives the run, and those pairs."""

    def run_simulated(work, tick):
        with asyncio.Runner(loop_factory=Loop) as runner:
            return runner.run(work())

    def ask_slow(seconds, **options):
        seen, under_way = [], []

        async def post(self, path, *, body, cast_to):
            row, reply = server.known[question_in(body)]
            under_way.append(row)
            seen.append((row, len(under_way)))
            try:
                await asyncio.sleep(0)
                await asyncio.sleep(seconds(row, len(under_way)))
            finally:
                under_way.remove(row)
            return json.dumps(completion(reply)[1]).encode()

        async def get(*_, **__):
            return b""

        monkeypatch.setattr(requests, "run_cancellably", run_simulated)
        monkeypatch.setattr(openai.AsyncOpenAI, "post", post)
        monkeypatch.setattr(openai.AsyncOpenAI, "get", get)
        return ask(timeout=TIMEOUT, **options), seen

    return ask_slow


@pytest.mark.slow
@pytest.mark.parametrize("each", [15, 40, 99])
@pytest.mark.parametrize("limit", [8, 24])
def test_a_server_that_answers_one_at_a_time_gets_each_row_once(ask_slow, each, limit):
    busy_until = 0

    def seconds(row, _):
        nonlocal busy_until
        now = asyncio.get_running_loop().time()
        busy_until = max(busy_until, now) + each
        return busy_until - now

    run, seen = ask_slow(seconds, limit=limit)
    assert run.successes == len(seen) == limit


def test_a_server_that_slows_down_under_load_gets_fewer_at_once(ask_slow):
    run, seen = ask_slow(lambda row, load: 60 * load, concurrency=20)
    assert run.successes == 24
    assert [load for _, load in seen] == [*range(1, 21), *[1] * 24]


def test_a_reply_that_never_ends_is_tried_twice_and_names_both_flags(ask_slow, output):
    run, seen = ask_slow(lambda row, _: FOR_EVER if row == 3 else 1)
    assert Counter(row for row, _ in seen) == dict.fromkeys(range(24), 1) | {3: 2}
    assert (run.successes, len(run)) == (23, 24)
    error = json.loads(output.read_text().splitlines()[-1])["error"]
    assert error == "no reply within 100 s; raise --timeout, or lower --concurrency"


def test_the_concurrency_recovers_while_replies_are_quick(ask_slow):
    _, seen = ask_slow(lambda row, _: FOR_EVER if row == 0 else 10, samples=8)
    loads = [load for row, load in seen if row]
    assert (loads[0], max(loads[-20:])) == (1, 8)


def test_a_server_that_never_answers_stops_the_run(ask_slow):
    rows = []
    with pytest.raises(mx.MazeExplorerError, match=r"16 requests in a row .*--timeout.*--concurrency"):
        ask_slow(lambda row, _: rows.append(row) or FOR_EVER, samples=10)
    assert len(rows) == 8 + 16
