import asyncio

import pytest
from click.testing import CliRunner

import maze_explorer as mx
from maze_explorer.asking.client import ChatClient
from maze_explorer.asking.credentials import is_openais
from maze_explorer.asking.settings import ChatSettings
from maze_explorer.cli import main
from tests.mock_chat import MODEL, serving

OPENAIS = {
    "OPENAI_API_KEY": "secret-key",
    "OPENAI_ADMIN_KEY": "secret-admin",
    "OPENAI_ORG_ID": "secret-org",
    "OPENAI_PROJECT_ID": "secret-project",
    "OPENAI_CUSTOM_HEADERS": "X-Gateway: secret-gateway\nCookie: secret-cookie",
}
OWN_KEY = "made-up-for-this-server"


@pytest.fixture(autouse=True)
def environment(no_outside_server, monkeypatch):
    for name, value in {**OPENAIS, "MY_KEY": OWN_KEY}.items():
        monkeypatch.setenv(name, value)


def secrets_at(server):
    assert server.headers
    return {value for headers in server.headers for value in headers.values() if "secret" in value}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Authorization", "authorization", "X-Gateway"])
@pytest.mark.parametrize("api_key_env", [None, "MY_KEY"])
def test_another_server_gets_nothing_of_openais(ask, server, monkeypatch, name, api_key_env):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"{name}: Bearer secret-custom")
    server.key = api_key_env and OWN_KEY
    assert ask(limit=1, api_key_env=api_key_env).successes == 1
    assert not secrets_at(server)


@pytest.mark.slow
def test_the_server_in_the_variable_gets_them(ask, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/")
    ask(limit=1)
    assert secrets_at(server) >= {"Bearer secret-key", "secret-org", "secret-project"}
    server.key = OWN_KEY
    assert ask(limit=2, api_key_env="MY_KEY").successes == 2


def test_openais_own_address_gets_them():
    """The client is only inspected."""
    client = ChatClient(ChatSettings.checked(MODEL, "https://api.openai.com/v1"))._client
    request = client._client.build_request("GET", f"{client.base_url}models", headers=client.default_headers)
    for hook in client._client.event_hooks["request"]:
        asyncio.run(hook(request))
    assert (client.api_key, request.headers["OpenAI-Organization"]) == ("secret-key", "secret-org")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://API.openai.com:443/v1", True),
        ("https://eu.api.openai.com/v1", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com:8443/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://api.openai.com@host.example/v1", False),
        ("https://gateway.example:443/ada/v1?version=2", True),
        ("http://gateway.example/ada/v1", False),
        ("https://gateway.example/bob/v1", False),
        ("https://gateway.example/ada/v10", False),
    ],
)
def test_which_addresses_they_are_meant_for(monkeypatch, url, expected):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/ada/v1/chat/completions")
    assert is_openais(url) == expected


@pytest.mark.parametrize("api_key_env", [None, "MY_KEY"])
def test_a_redirect_to_another_server_takes_no_credential_along(
    ask, dataset, server, monkeypatch, api_key_env
):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with serving(dataset.splits["test"]) as other:
        server.respond = lambda row, reply: (307, {}, {"Location": f"{other.url}/chat/completions"})
        assert ask(limit=1, api_key_env=api_key_env).successes == 1
        other.key = OWN_KEY
        with pytest.raises(mx.MazeExplorerError, match=f"base_url: .* redirects to {other.url}"):
            ask(limit=2, api_key_env=api_key_env)
    assert not secrets_at(other)
    assert OWN_KEY not in str([headers.values() for headers in other.headers])


def test_a_401_names_the_flag_which_then_works(dataset, server, output):
    server.key = OWN_KEY
    command = [
        "ask",
        str(dataset.folder),
        "--model",
        MODEL,
        "--base-url",
        server.url,
        "--output",
        str(output),
    ]
    refused = CliRunner().invoke(main, command)
    assert refused.exit_code == 1
    assert f"--api-key-env: {server.url} needs a key" in refused.stderr
    assert "OPENAI_API_KEY goes only to" in refused.stderr
    assert CliRunner().invoke(main, [*command, "--api-key-env", "MY_KEY"]).exit_code == 0
    assert OWN_KEY not in output.read_text()


def test_a_refused_key_is_named_by_its_variable(ask, server):
    server.key = "another"
    with pytest.raises(mx.MazeExplorerError, match=r"^MY_KEY: .* refuses this key$"):
        ask(api_key_env="MY_KEY")


@pytest.mark.parametrize("command", ["ask", "serve"])
def test_a_key_in_place_of_a_name_is_refused_and_not_shown(command, dataset, server, output):
    own = ["--output", str(output)] if command == "ask" else ["--no-browser"]
    flags = ["--model", MODEL, "--base-url", server.url, "--api-key-env", "hf_madeUp", *own]
    result = CliRunner().invoke(main, [command, str(dataset.folder), *flags])
    assert "--api-key-env: no such variable is set" in result.stderr
    assert "hf_madeUp" not in result.output
