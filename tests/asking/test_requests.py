import asyncio
import json
import socket
import sys
import threading
import time
from collections import Counter
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import maze_explorer as mx
from maze_explorer.asking import retries
from maze_explorer.cli import main
from tests.mock_chat import MODEL, completion, failure

both_tasks = pytest.mark.parametrize("dataset", ["planning", "exits"], indirect=True)
KEY = "sk-made-up-for-this-test"


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@both_tasks
def test_each_row_gets_its_own_reply(ask, server):
    server.respond = lambda row, reply: completion(reply if row % 3 else "No idea.")
    run = ask()
    assert dict(zip(run.table["row"], run.table["success"], strict=True)) == {n: n % 3 > 0 for n in range(24)}
    assert not run.warnings


@both_tasks
def test_samples_are_told_apart(ask, server):
    run = ask(samples=3, limit=5)
    assert Counter(server.rows) == Counter(run.table["row"]) == dict.fromkeys(range(5), 3)
    assert (run.pass_at_k[3], run.counts["missing"], list(run.warnings)) == (1, 19, [])


def test_settings_are_sent_only_if_given_and_are_recorded(ask, server, output):
    ask(limit=1)
    assert server.bodies[0].keys() == {"model", "messages"}
    output.unlink()
    ask(limit=1, temperature=0, max_tokens=9, extra_body={"top_k": 2})
    assert [server.bodies[1][name] for name in ("temperature", "max_tokens", "top_k")] == [0, 9, 2]
    [line] = lines(output)
    assert [line["asked"][name] for name in ("temperature", "max_tokens", "extra_body")] == [
        0,
        9,
        {"top_k": 2},
    ]
    assert [line[name] for name in ("model", "finish_reason", "prompt_tokens", "completion_tokens")] == [
        MODEL,
        "stop",
        11,
        7,
    ]


@both_tasks
def test_the_file_alone_says_which_split_it_answers(ask, dataset, output):
    ask(split="validation")
    run = mx.score(output, dataset)
    assert (run.split, run.counts["matched"], run.successes, list(run.warnings)) == ("validation", 4, 4, [])


@pytest.mark.parametrize("dataset", ["exits"], indirect=True)
def test_the_file_alone_says_which_prompt_it_answers(ask, server, dataset, output):
    server.respond = lambda row, reply: completion(json.dumps({"answer": json.loads(reply)["answer"]}))
    ask(prompt_variant="answer_only")
    assert "annotation" not in server.bodies[0]["messages"][0]["content"][1]["text"]
    assert mx.score(output, dataset).table["overall"].mean() == 1


def test_joined_files_of_two_splits_are_refused(ask, dataset, output):
    ask(limit=2)
    first = output.read_text()
    output.unlink()
    ask(split="validation")
    output.write_text(first + output.read_text())
    with pytest.raises(mx.MazeExplorerError, match="line 3: its split is validation"):
        mx.score(output, dataset)


@both_tasks
def test_odd_replies_get_their_status(ask, server):
    shapes = [
        lambda reply: completion(None, "length", reasoning_content=reply),
        lambda reply: completion([{"type": "thinking", "thinking": "A"}, {"type": "text", "text": reply}]),
        lambda reply: completion(f"\ud83d\n{reply}", reasoning="Perhaps not."),
        lambda reply: completion(""),
        lambda reply: completion(None, "content_filter"),
        lambda reply: (200, {"error": {"message": "upstream"}}, {}),
        lambda reply: (200, b"<html>", {}),
    ]
    server.respond = lambda row, reply: shapes[row](reply)
    table = ask(limit=len(shapes), concurrency=1).table
    assert table["status"].tolist() == ["cut_off", *["answered"] * 3, *["request_failed"] * 3]
    assert table["success"].tolist() == [False, True, True, False, False, False, False]


def test_requests_run_side_by_side_up_to_the_limit(ask, server):
    together, places, crowded = threading.Barrier(4, timeout=30), threading.Semaphore(4), []

    def respond(row, reply):
        crowded.append(not places.acquire(blocking=False))
        together.wait()
        places.release()
        return completion(reply)

    server.respond = respond
    assert ask(concurrency=4).successes == 24
    assert not any(crowded)


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_busy_server_is_asked_again(ask, server, output, status):
    server.respond = lambda row, reply: failure(status) if server.rows.count(row) < 3 else completion(reply)
    assert ask(limit=5).successes == len(lines(output)) == 5


@pytest.mark.slow
@pytest.mark.parametrize(("code", "tries"), [(429, 3), (502, 3), ("503", 3), (400, 1), ("busy", 1)])
@pytest.mark.parametrize("in_choice", [False, True])
def test_a_status_within_a_200_response_counts_as_any_other(ask, server, code, tries, in_choice):
    error = {"error": {"code": code, "message": "upstream"}}
    busy = 200, {"choices": [error]} if in_choice else error, {"retry-after-ms": "1"}
    server.respond = lambda row, reply: busy if server.rows.count(row) < 3 else completion(reply)
    assert (ask(limit=2).successes, len(server.rows)) == (2 * (tries == 3), 2 * tries)


@pytest.mark.slow
def test_retry_after_is_obeyed(ask, server):
    times = []

    def respond(row, reply):
        times.append(time.monotonic())
        return completion(reply) if times[1:] else failure(429, **{"Retry-After": "1"})

    server.respond = respond
    ask(limit=1)
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize(
    ("made", "after", "wait"),
    [
        (0, "Thu, 01 Jan 1970 00:01:30 GMT", 90),
        (0, "120", 120),
        (0, "121", None),
        (0, "soon", 0.5),
        (0, "nan", 0.5),
        (2, "-1", 2),
        (9, "", 8),
        (10, "1", None),
    ],
)
def test_the_wait_before_a_retry(monkeypatch, made, after, wait):
    monkeypatch.setattr(retries, "time", SimpleNamespace(time=lambda: 0))
    monkeypatch.setattr(retries, "random", SimpleNamespace(uniform=max))
    assert retries.wait_before_retry(made, {"retry-after": after}) == wait


def test_a_request_that_is_never_answered_is_given_up(ask, server, output):
    over = threading.Event()
    server.respond = lambda row, reply: over.wait() and completion(reply)
    ask(limit=1, timeout=0.1)
    over.set()
    assert [line["error"][:21] for line in lines(output)] == ["no reply within 0.1 s"]


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "sent"), [(1, [1, 2, 3]), (0, [0, 1, 2]), (-1, [-1] * 3)])
def test_a_seed_differs_by_sample_also_when_resumed(ask, server, seed, sent):
    for samples in (2, 3):
        ask(limit=1, samples=samples, concurrency=1, extra_body={"seed": seed})
    assert [body["seed"] for body in server.bodies] == sent


@pytest.mark.parametrize("path", ["", "/", "/chat/completions"])
def test_a_query_stays_the_query(ask, server, path):
    query = "api-version=2024-10-21&tag=a%2Fb&tag=c&flag"
    assert ask(limit=1, base_url=f"{server.url}{path}?{query}#top").successes == 1
    assert server.queries == [query] * 2


@pytest.mark.slow
@both_tasks
@pytest.mark.parametrize("limit", [1, 24])
def test_empty_replies_are_scored_whatever_the_model_is_called(ask, server, limit):
    # This name reads as an answer, and is even the right one.
    server.respond = lambda row, reply: (200, completion("")[1] | {"model": reply}, {})
    run = ask(limit=limit)
    assert (run.successes, len(run)) == (0, limit)
    assert run.reading.field == "response"


@pytest.mark.slow
@pytest.mark.parametrize("dataset", ["exits"], indirect=True)
def test_the_file_alone_says_how_its_points_are_written(ask, server, dataset, output):
    def respond(row, reply):
        x, y = json.loads(reply)["annotation"]
        return completion(json.dumps(json.loads(reply) | {"annotation": [y / 0.512, x / 0.512]}))

    server.respond = respond
    flags = ["--model", MODEL, "--base-url", server.url, "--point-scale", "0-1000", "--point-order", "yx"]
    assert (
        CliRunner().invoke(main, ["ask", str(dataset.folder), "--output", str(output), *flags]).exit_code == 0
    )
    prompt = server.bodies[0]["messages"][0]["content"][1]["text"]
    assert ("to 1000" in prompt, "[y, x]" in prompt, "pixels" in prompt) == (True, True, False)
    run = mx.score(output, dataset)
    assert (run.table["overall"].min(), list(run.warnings)) == (pytest.approx(1), [])
    scaled = output.read_text()
    output.unlink()
    ask(limit=1)
    output.write_text(scaled + output.read_text())
    with pytest.raises(mx.MazeExplorerError, match="line 25: its point scale is unset"):
        mx.score(output, dataset)


def test_a_fault_in_every_request_stops_the_run_and_can_be_mended(ask, server):
    server.respond = lambda row, reply: failure(400, "Use max_completion_tokens")
    with pytest.raises(
        mx.MazeExplorerError, match=r"16 requests in a row failed .*Use max_completion_tokens"
    ):
        ask(max_tokens=5, concurrency=1)
    assert len(server.rows) == 16
    server.respond = lambda row, reply: completion(reply)
    assert ask(extra_body={"max_completion_tokens": 5}).success_rate == 1


def test_the_command_prints_the_score_and_fails_while_a_row_has(dataset, server, output, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/chat/completions")
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    server.key = KEY
    server.respond = lambda row, reply: failure(500, f"Bad luck, {KEY}") if row == 2 else completion(reply)
    command = ["ask", str(dataset.folder), "--model", MODEL, "--output", str(output)]
    result = CliRunner().invoke(main, command)
    assert (result.exit_code, server.rows.count(2)) == (1, 1 + retries.RETRIES)
    assert "23 of 24" in result.stdout
    assert "Bad luck" in output.read_text()
    assert KEY not in output.read_text() + result.output
    server.respond = lambda row, reply: completion(reply)
    result = CliRunner().invoke(main, command)
    assert (result.exit_code, "24 of 24" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("key", "message"), [("", "is not set"), (KEY, "refuses this key"), ("é" + KEY, "character")]
)
def test_a_wrong_key_is_named_and_not_shown(ask, server, output, monkeypatch, key, message):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", key)
    server.key = "another"
    with pytest.raises(mx.MazeExplorerError, match=f"OPENAI_API_KEY: .*{message}") as caught:
        ask()
    assert KEY not in str(caught.value)
    assert list(output.parent.iterdir()) == []


@pytest.mark.parametrize(("models", "ending"), [((MODEL,), f"It lists {MODEL}"), ((), "does not exist\\)")])
def test_a_wrong_model_is_named(ask, server, models, ending):
    server.models = models
    with pytest.raises(mx.MazeExplorerError, match=f"model: .* does not answer for typo .*{ending}$"):
        ask(model="typo")


def test_a_model_that_is_not_listed_may_still_answer(ask, server):
    server.models = ("weights.gguf",)
    assert ask(limit=2).successes == 2


@pytest.mark.parametrize(
    ("served", "warning"),
    [
        ([f"{MODEL}@main"] * 2, None),
        (["base.gguf"] * 2, f"The model {MODEL} was asked, but the server answered as base.gguf."),
        ([f"{MODEL}-1", f"{MODEL}-2"], f"The replies come from several models: {MODEL}-1, {MODEL}-2."),
    ],
)
def test_replies_of_another_model_get_a_warning(ask, server, served, warning):
    server.respond = lambda row, reply: (200, completion(reply)[1] | {"model": served[row]}, {})
    assert list(ask(limit=2).warnings) == ([warning] if warning else [])


@both_tasks
def test_answers_that_stand_only_in_the_reasoning_get_a_warning(ask, server):
    server.respond = lambda row, reply: completion(None, reasoning_content=reply)
    run = ask(limit=3)
    assert run.successes == 0
    assert run.warnings[0].startswith("3 replies are empty but for the reasoning")


def test_a_wrong_address_is_named(ask, server):
    with pytest.raises(mx.MazeExplorerError, match=r"base_url: .* offers no chat completions"):
        ask(base_url=server.url.removesuffix("/v1"))
    server.models, server.respond = (), lambda row, reply: (200, b"<html>", {})
    with pytest.raises(mx.MazeExplorerError, match=r"base_url: .* offers no chat completions"):
        ask()
    server.respond = lambda row, reply: (404, {"error": "no such model"}, {})
    with pytest.raises(mx.MazeExplorerError, match=r"\(status 404: no such model\)"):
        ask()
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}/v1"
        with pytest.raises(mx.MazeExplorerError, match=f"base_url: no server answers at http://{address};"):
            ask(base_url=f"http://me:secret@{address}")


@pytest.mark.parametrize(
    "options",
    [
        {"base_url": None},
        {"base_url": "127.0.0.1:8000/v1"},
        {"base_url": "http://127.0.0.1:port"},
        {"model": " "},
        {"limit": 0},
        {"samples": 0},
        {"concurrency": 0},
        {"temperature": float("nan")},
        {"max_tokens": 0},
        {"timeout": 0},
        {"split": "train"},
        {"prompt_variant": "answer_only"},
        {"point_scale": "0-1000"},
        {"api_key_env": ""},
        {"extra_body": "{top_k: 1}"},
        {"extra_body": {"stream": True}},
        {"extra_body": {"seed": 2**70}},
    ],
    ids=str,
)
def test_a_bad_setting_is_named_before_any_request(ask, server, options):
    with pytest.raises(mx.MazeExplorerError, match=f"^{next(iter(options))}: "):
        ask(**options)
    assert server.rows == []


def test_it_works_within_a_notebooks_event_loop(ask):
    async def cell():
        return ask(limit=2)

    assert asyncio.run(cell()).successes == 2


def test_without_the_extra_it_gives_the_install_command(ask, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(mx.MazeExplorerError, match=r"pip install .*openai"):
        ask()
