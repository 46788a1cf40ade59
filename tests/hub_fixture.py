"""The `mock_hub` fixture. It covers this process, and any process that a test starts after asking for it."""

import atexit
import os
import socket
import threading

import pytest

from tests.mock_hub import WRITE_TOKEN, MockHub

# Outside the fixture, the Hub is a port of our own that refuses connections. The clients are imported later.
_CLOSED = socket.socket()
_CLOSED.bind(("127.0.0.1", 0))
atexit.register(_CLOSED.close)
os.environ["HF_ENDPOINT"] = f"http://127.0.0.1:{_CLOSED.getsockname()[1]}"


@pytest.fixture
def mock_hub(tmp_path_factory, monkeypatch):
    """A running, empty MockHub, with empty caches and `ada` logged in."""
    with MockHub() as hub:
        home = tmp_path_factory.mktemp("hf-home")
        _set_loaded_clients(monkeypatch, hub.url, home)
        _set_environment(monkeypatch, hub.url, home)
        outside = _block_other_hosts(monkeypatch)
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        hub.shutdown()
    assert not outside, "a client tried to leave loopback"


def _set_environment(monkeypatch, url, home):
    for name in list(os.environ):
        if name.startswith(("HF_", "HUGGING", "TRANSFORMERS_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name, value in {
        "HF_ENDPOINT": url,
        "HF_HOME": str(home),
        "HF_TOKEN": WRITE_TOKEN,
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_HUB_DISABLE_XET": "1",
        "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    }.items():
        monkeypatch.setenv(name, value)


def _set_loaded_clients(monkeypatch, url, home):
    """Both libraries read the environment once, when they are imported."""
    import datasets.config
    from huggingface_hub import constants, file_download, hf_api

    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    for name, value in {
        "ENDPOINT": url,
        "HUGGINGFACE_CO_URL_TEMPLATE": template,
        "HF_HOME": str(home),
        "HF_HUB_CACHE": str(home / "hub"),
        "HF_ASSETS_CACHE": str(home / "assets"),
        "HF_TOKEN_PATH": str(home / "token"),
        "HF_STORED_TOKENS_PATH": str(home / "stored_tokens"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_DISABLE_XET": True,
    }.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr(hf_api.api, "endpoint", url)
    # Releases before 1.0 keep a copy.
    monkeypatch.setattr(file_download, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
    for name, value in {
        "HF_ENDPOINT": url,
        "HUB_DATASETS_URL": url + "/datasets/{repo_id}/resolve/{revision}/{path}",
        "HF_DATASETS_CACHE": home / "datasets",
        "DOWNLOADED_DATASETS_PATH": home / "datasets" / "downloads",
        "HF_HUB_OFFLINE": False,
        "HF_UPDATE_DOWNLOAD_COUNTS": False,
        "USE_PARQUET_EXPORT": False,
    }.items():
        monkeypatch.setattr(datasets.config, name, value)


def _block_other_hosts(monkeypatch):
    """Return the list of hosts that were asked for. None of them is looked up."""
    outside, look_up = [], socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        if host not in ("127.0.0.1", "localhost"):
            outside.append(host)
            raise socket.gaierror(f"tests may not reach {host}")
        return look_up(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    return outside
