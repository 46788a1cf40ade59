import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.browser.driver import CHROMIUM, TOKEN, Tab, chromium, explorer_command, free_port, running


@dataclass
class Served:
    address: str
    root: Path
    log: Path


@pytest.fixture(scope="package")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("browser tests need Chromium on the PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def served(browser, tmp_path_factory):
    """`maze-explorer serve`, as `make run` starts it."""
    root, log, port = tmp_path_factory.mktemp("root"), tmp_path_factory.mktemp("log") / "log", free_port()
    with running(explorer_command(port), port, root, log):
        yield Served(f"http://127.0.0.1:{port}/", root, log)


@pytest.fixture
def new_tab(browser, served):
    """Makes pages. A script error, an outside request or a traceback on the server fails the test."""
    contexts, tabs, logged = [], [], len(served.log.read_text())

    def make(address=served.address, token=TOKEN, **options):
        contexts.append(browser.new_context(viewport={"width": 1366, "height": 768}, **options))
        tabs.append(Tab(contexts[-1], address, token))
        return tabs[-1]

    yield make
    for context in contexts:
        context.close()
    assert [fault for tab in tabs for fault in tab.faults] == []
    assert "Traceback" not in served.log.read_text()[logged:]


@pytest.fixture
def tab(new_tab):
    return new_tab()
