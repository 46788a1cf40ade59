"""A server that cuts a long prompt in silence."""

import pytest

import maze_explorer as mx
from tests.mock_chat import completion


def counting(**usage):
    return lambda _, reply: (200, completion(reply)[1] | {"usage": usage}, {})


@pytest.mark.slow
def test_a_cut_prompt_stops_the_run_and_a_longer_context_completes_it(ask, server, output):
    server.respond = counting(prompt_tokens=2050)
    with pytest.raises(mx.MazeExplorerError, match=r"read 2,050 tokens .* OLLAMA_CONTEXT_LENGTH"):
        ask(show="adjacency", system="Think. " * 2000)
    assert not output.exists() or not output.read_text()
    server.respond = counting(prompt_tokens=9000)
    assert ask(show="adjacency", system="Think. " * 2000).success_rate == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "usage",
    [{}, {"prompt_tokens": 1}, {"prompt_tokens": 300, "prompt_tokens_details": {"cached_tokens": 8700}}],
)
def test_a_count_that_is_missing_or_leaves_out_the_cache_is_no_cut(ask, server, usage):
    server.respond = counting(**usage)
    assert ask(show="adjacency", system="Think. " * 2000, limit=2).success_rate == 1
