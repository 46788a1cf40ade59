import json
import threading
from itertools import islice

import pytest
from playwright.sync_api import expect

import maze_explorer as mx
from tests.browser.driver import explorer_command, free_port, running, wait_until
from tests.message_solver import solve
from tests.mock_chat import MODEL, completion, failure, serving

WALKS = list(islice(mx.examples(mx.PlanningSettings(family="braided", tier="easy")), 2))
INSTANCE = next(mx.examples(mx.ExitSettings()))
PLANNING = "?family=braided&tier=easy"


@pytest.fixture(scope="module")
def with_model(tmp_path_factory):
    port = free_port()
    with serving([*WALKS, INSTANCE]) as mock:
        command = explorer_command(port, "--base-url", mock.url, "--model", MODEL, "--max-tokens", 99)
        with running(command, port, tmp_path_factory.mktemp("root"), OPENAI_API_KEY=""):
            yield mock, f"http://127.0.0.1:{port}/"


@pytest.fixture
def server(with_model):
    mock = with_model[0]
    mock.respond = lambda row, reply: completion(reply)
    mock.rows.clear()
    return mock


@pytest.fixture
def page(with_model, new_tab):
    return new_tab(with_model[1])


def test_a_walk_is_drawn_with_its_verdict_until_the_example_changes(page, server):
    server.respond = lambda row, reply: completion(reply.rpartition(", (")[0], "length")
    page.open(PLANNING).click("Ask the model")
    page.see("Failed.")
    page.see("Cut off by the token limit.")
    page.see("Find a walk that visits these subgoals")
    page.see_walk(WALKS[0].path[:-1])
    assert server.bodies[-1]["max_tokens"] == 99
    assert page.named_download("PNG")[0].endswith("train-0-reply.png")
    page.click("Next example")
    page.see_walk(WALKS[1].path)
    expect(page.page.get_by_text("Failed.")).to_have_count(0)


def test_an_exit_is_judged_and_the_reply_stays_text(page, server):
    wrong = next(label for label in INSTANCE.exit_points if label != INSTANCE.answer)
    server.respond = lambda row, reply: completion(f"<b>Hm</b> {json.dumps({'answer': wrong})}")
    page.open("?tab=exits", "exits").click("Ask the model")
    page.see(f"The reply names {wrong}, but")
    page.see("<b>Hm</b>")
    server.respond = lambda row, reply: completion(reply)
    page.click("Ask again")
    page.see("Solved.")
    page.click("Back to the example")
    page.see("Click an exit to answer")


@pytest.mark.parametrize(
    ("task", "row", "forms"),
    [
        ("planning", WALKS[0], {"show": "picture", "answer": "moves"}),
        ("exits", INSTANCE, {"show": "adjacency"}),
    ],
)
def test_the_form_on_the_page_is_the_one_that_is_sent(page, server, task, row, forms):
    server.respond = lambda *_: completion(solve(server.bodies[-1]["messages"]))
    page.open(PLANNING if task == "planning" else "?tab=exits", task)
    for value in forms.values():
        page.click(value.capitalize())
        page.see_query(value)
    page.reload(task)
    (message,) = mx.messages(row, **forms)
    text = message["content"] if task == "exits" else message["content"][1]["text"]
    page.settle()
    assert text in page.page.locator("pre").all_text_contents()
    pictures = page.page.get_by_alt_text("The picture that the model gets").all()
    assert [each.get_attribute("src") for each in pictures] == (
        [] if task == "exits" else [message["content"][0]["image_url"]["url"]]
    )
    page.click("Ask the model")
    page.see("Solved.")
    assert server.bodies[-1]["messages"] == [message]
    expect(page.page.get_by_alt_text("The model's picture")).to_have_count(0)


def test_a_form_that_the_row_cannot_take_is_explained_and_not_sent(page, server):
    page.open(f"{PLANNING}&ask_answer=grid").see("it needs 2 subgoals")
    page.click("Ask the model")
    expect(page.page.get_by_text("it needs 2 subgoals")).to_have_count(2)
    assert server.rows == []


def test_a_late_reply_is_not_shown_on_another_example(page, server):
    go_on = threading.Event()
    server.respond = lambda row, reply: go_on.wait() and completion(reply if row else "Too late.")
    page.open(PLANNING).click("Ask the model")
    wait_until(lambda: server.rows)
    page.click("Next example")
    page.click("Ask the model")
    wait_until(lambda: server.rows == [0, 1])
    go_on.set()
    page.see("Solved.")
    page.see_walk(WALKS[1].path)


def test_a_failed_request_is_explained(page, server):
    server.respond = lambda row, reply: failure(400, "The prompt is too long")
    page.open(PLANNING).role("button", "Ask the model").press("Enter")
    page.see("The request failed: status 400: The prompt is too long.")
    expect(page.role("button", "Ask the model")).to_be_focused()


def test_a_server_that_needs_a_key_names_the_flag(page, server):
    server.respond = lambda row, reply: failure(401)
    page.open(PLANNING).click("Ask the model")
    page.see(f"--api-key-env: {server.url} needs a key")


def test_a_draft_that_is_cut_off_is_not_called_solved(page, server):
    server.respond = lambda row, reply: completion(f"Let me try {reply.partition(': ')[2]} but", "length")
    page.open(PLANNING).role("button", "Ask the model").press("Enter")
    page.see("Right so far.")
    expect(page.role("button", "Ask again")).to_be_focused()


def test_a_field_with_an_error_stops_the_request(page, server):
    page.open(PLANNING).enter("Seed", "12x")
    page.click("Ask the model")
    page.see("Seed: use")
    assert server.rows == []


def test_only_an_unlocked_page_of_a_server_with_a_model_can_ask(with_model, new_tab, tab):
    visitor = new_tab(with_model[1], token=None)
    for each in (tab, visitor):
        each.open(PLANNING).see("Target path")
        expect(each.role("button", "Ask the model")).to_have_count(0)
