import json
import signal
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

import maze_explorer as mx
from tests.mock_chat import MODEL, completion, failure

both_tasks = pytest.mark.parametrize("dataset", ["planning", "exits"], indirect=True)


def asked_rows(path):
    return sorted(json.loads(line)["asked"]["row"] for line in path.read_text().splitlines())


@both_tasks
def test_only_what_is_missing_or_failed_is_asked_again(ask, server, output):
    server.respond = lambda row, reply: failure(400) if row == 1 else completion(reply)
    ask(limit=3)
    run = ask(limit=5)
    assert sorted(server.rows) == [0, 1, 1, 2, 3, 4]
    assert (asked_rows(output), run.successes, len(run)) == ([0, 1, 2, 3, 4], 4, 5)


def test_failures_stay_until_they_are_replaced(ask, server, dataset, output):
    server.respond = lambda row, reply: failure(400) if row % 2 else completion(reply)
    ask()
    before, server.key = output.read_bytes(), "changed"
    with pytest.raises(mx.MazeExplorerError, match="OPENAI_API_KEY"):
        ask()
    assert output.read_bytes() == before


def cutting_odd_rows(row, reply):
    return completion(reply[:9], "length") if row % 2 else completion(reply)


@pytest.mark.slow
@both_tasks
@pytest.mark.parametrize(
    ("first", "then"),
    [
        ({"max_tokens": 7}, {"max_tokens": 8}),
        ({}, {"max_tokens": 8}),
        ({"extra_body": {"max_completion_tokens": 7}}, {"extra_body": {"max_completion_tokens": 8}}),
    ],
)
def test_a_higher_limit_asks_again_for_the_cut_off_replies_only(ask, server, dataset, output, first, then):
    server.respond = cutting_odd_rows
    for _ in range(2):
        ask(limit=6, **first)
    assert len(server.rows) == 6
    left_by_a_kill = []

    def respond(row, reply):
        left_by_a_kill.append(mx.score(output, dataset))
        return cutting_odd_rows(row, reply) if row == 5 else completion(reply)

    server.respond = respond
    for _ in range(2):
        run = ask(limit=6, concurrency=1, **then)
    assert (sorted(server.rows[6:]), asked_rows(output), run.successes) == ([1, 3, 5], list(range(6)), 5)
    assert [(each.successes, len(each)) for each in left_by_a_kill] == [(3, 6), (4, 6), (5, 6)]
    with pytest.raises(mx.MazeExplorerError, match="this reply was asked with"):
        ask(**first)


def test_a_cut_off_reply_stays_if_asking_again_fails(ask, server, output):
    server.respond = cutting_odd_rows
    ask(limit=4, max_tokens=7)
    before, server.respond = output.read_bytes(), lambda row, reply: failure(400, "Too many tokens")
    with pytest.raises(mx.MazeExplorerError, match=r"failed for 2 cut-off replies .*Too many tokens"):
        ask(limit=4, max_tokens=10**6)
    assert output.read_bytes() == before


def test_a_higher_limit_excuses_no_other_change(ask):
    ask(limit=1, max_tokens=7)
    with pytest.raises(mx.MazeExplorerError, match="with extra body unset"):
        ask(max_tokens=8, extra_body={"top_k": 1})


def test_a_complete_file_needs_no_server(ask, server):
    ask()
    server.key = "changed"
    assert ask().successes == 24


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_kill_loses_and_repeats_no_reply(ask, dataset, server, output, how):
    stuck, over = threading.Semaphore(0), threading.Event()

    def respond(row, reply):
        if row >= 10:
            stuck.release()
            over.wait()
        return completion(reply)

    server.respond = respond
    flags = ["--model", MODEL, "--base-url", server.url, "--output", output, "--concurrency", "3"]
    command = [sys.executable, "-m", "maze_explorer", "ask", dataset.folder, *flags]
    # A job in a script's background would inherit an ignored SIGINT.
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        try:
            assert all(stuck.acquire(timeout=60) for _ in range(3))
            with pytest.raises(mx.MazeExplorerError, match="another run is writing"):
                ask()
            process.send_signal(how)
            assert b"Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
            over.set()
    assert asked_rows(output) == list(range(10))
    assert "only 10 of the 24 replies" in mx.score(output, dataset).warnings[0]
    server.rows.clear()
    assert ask().successes == 24
    assert (sorted(server.rows), asked_rows(output)) == (list(range(10, 24)), list(range(24)))
    assert list(output.parent.iterdir()) == [output]


@pytest.mark.slow
@pytest.mark.parametrize("kept", [1, 30, -2, -1])
def test_a_last_line_that_was_cut_short_is_completed(ask, server, output, kept):
    ask(limit=2, concurrency=1)
    first, second = output.read_text().splitlines(keepends=True)
    output.write_text(first + second[:kept])
    ask(limit=3)
    assert (asked_rows(output), server.rows.count(1)) == ([0, 1, 2], 1 if kept == -1 else 2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_has_saved_goes_on(ask, server, output, encoding):
    ask(limit=2)
    output.write_text(output.read_text() + "\n", encoding, newline="\r\n")
    assert (ask(limit=4).successes, len(server.rows)) == (4, 4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "other"}, 'with model "mock/solver", and this run has "other"'),
        ({"temperature": 0}, "with temperature unset, and this run has 0.0"),
        ({"max_tokens": 5}, "with max tokens unset"),
        ({"extra_body": {"seed": 1}}, "with extra body unset"),
        ({"split": "validation"}, 'with split "test"'),
        ({"prompt_variant": "answer_only"}, "for another prompt variant"),
        ({"point_scale": "0-1"}, "for another point scale"),
    ],
)
@pytest.mark.parametrize("dataset", ["exits"], indirect=True)
def test_replies_of_another_run_are_not_mixed_in(ask, output, options, message):
    ask(limit=2)
    before = output.read_bytes()
    with pytest.raises(mx.MazeExplorerError, match=f"line 1: this reply was asked {message}"):
        ask(**options)
    assert output.read_bytes() == before


@pytest.mark.slow
@both_tasks
def test_replies_for_another_dataset_are_not_mixed_in(ask, dataset, server, output, tmp_path):
    ask(limit=2)
    changes = [
        {"seed": 1},
        {"theme": "plum"} if hasattr(dataset.settings, "theme") else {"family": "imperfect"},
    ]
    for change in changes:
        other = mx.export(replace(dataset.settings, num_test=2, **change), tmp_path / "other", overwrite=True)
        with pytest.raises(mx.MazeExplorerError, match="for another dataset"):
            mx.ask(other, output, model=MODEL, base_url=server.url)


@pytest.mark.parametrize("text", ['{"response": "A"}\n', "my notes", '{"sample":0,\n', "[1]\n"])
def test_a_file_of_the_users_is_left_alone(ask, output, text):
    output.write_text(text)
    with pytest.raises(mx.MazeExplorerError, match=r"line 1: .*another output file"):
        ask()
    assert output.read_text() == text
