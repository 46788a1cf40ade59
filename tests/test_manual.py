"""The commands and Python blocks of the manual, run in order as a reader would, at small sizes."""

import re
import shlex
from pathlib import Path
from unittest.mock import Mock

import pytest
from click.testing import CliRunner

import maze_explorer as mx
from docs.make_reference import pages
from maze_explorer.cli import main
from maze_explorer.ui import server
from tests.hub_fixture import mock_hub  # noqa: F401
from tests.made_logs import write_log
from tests.mock_chat import MODEL, serving

REPOSITORY = Path(__file__).parents[1]
PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SIZES = {"num_train": 8, "num_validation": 2, "num_test": 6}
SMALL = {"generate": SIZES, "exits": SIZES, "probe": {"num_rows": 3}}
OTHER_PROGRAMS = {"hf", "make", "pip", "ssh", "transformers", "xlm"}


def runnable(page):
    return BLOCK.findall(page.read_text())


def give_the_readers_own_files(text):
    """What the manual takes for granted: a model's outputs, and datasets from earlier pages."""
    for tier in ("easy", "hard"):
        settings = mx.PlanningSettings(family="braided", tier=tier, **SIZES)
        rows = [{"index": at, "prediction": row.path} for at, row in enumerate(mx.examples(settings, "test"))]
        for folder in (f"ours/{tier}", f"base/{tier}", *["logs"] * (tier == "easy")):
            for step in (500, 1000):
                write_log(Path(folder, f"step={step}.jsonl"), rows)
        if tier == "easy":
            write_log(Path("outputs.jsonl"), rows)
        if f"braided-{tier}" in text and f"generate --family braided --tier {tier}" not in text:
            mx.export(settings, f"maze_data/braided-{tier}")


def run_command(line):
    line, _, saved_as = line.partition(" > ")
    program, command, *arguments = [*shlex.split(line, comments=True), ""]
    if program != "maze-explorer":
        assert program in OTHER_PROGRAMS
        return
    if "/runs/*/" in line:  # The logs of xlm-core, which `make test-xlm` writes and scores.
        return
    # A later flag wins, so the page's own sizes stay.
    sizes = [f"--{name.replace('_', '-')}={size}" for name, size in SMALL.get(command, {}).items()]
    result = CliRunner().invoke(main, [command, *sizes, *arguments[:-1]], catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"
    if saved_as:
        Path(saved_as).write_text(result.stdout)


@pytest.fixture
def chat(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with serving() as mock:
        yield mock


@pytest.fixture
def pages_that_close(monkeypatch):
    """`serve` builds one page, and then returns."""

    def get_server(new_page, port, **_):
        new_page()
        return Mock(port=port)

    monkeypatch.setattr(server, "get_server", get_server)
    monkeypatch.setattr("webbrowser.open", lambda address: None)


@pytest.mark.slow
@pytest.mark.usefixtures("mock_hub")
@pytest.mark.filterwarnings("ignore::ResourceWarning")  # `datasets` leaves files to the garbage collector.
@pytest.mark.parametrize("page", list(filter(runnable, PAGES)), ids=lambda page: page.name)
def test_a_page_runs(page, tmp_path, monkeypatch, chat, pages_that_close):
    monkeypatch.chdir(tmp_path)
    give_the_readers_own_files(page.read_text())
    names = {}
    for language, code in runnable(page):
        code = code.replace("my-model", MODEL).replace("http://127.0.0.1:8000/v1", chat.url)
        if language == "python":
            exec(code, names)
        else:
            for line in code.replace("\\\n", " ").splitlines():
                if shlex.split(line, comments=True):
                    run_command(line)


def test_the_reference_says_what_the_code_does():
    for path, text in pages().items():
        assert path.read_text() == text, "Run make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}, (
                link
            )
