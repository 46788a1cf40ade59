"""The package as a user gets it: in a clean venv, outside the checkout, with no extras."""

import json
import os
import shlex
import subprocess
import sys

import pytest

import maze_explorer as mx
from tests.browser.driver import REPOSITORY, Tab, chromium, free_port, running
from tests.mock_chat import MODEL, serving


def call(*command, folder):
    return subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module", params=["wheel", "git"])
def venv(request, tmp_path_factory):
    """INSTALL_PYTHON names another Python to try."""
    folder = tmp_path_factory.mktemp(request.param)
    requirement = f"git+{REPOSITORY.as_uri()}"
    if request.param == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", folder, REPOSITORY], check=True)
        (requirement,) = folder.glob("*.whl")
    subprocess.run(
        [os.environ.get("INSTALL_PYTHON", sys.executable), "-m", "venv", folder / "venv"], check=True
    )
    subprocess.run(
        [folder / "venv" / "bin" / "pip", "install", "--quiet", "--no-compile", requirement], check=True
    )
    return folder / "venv"


@pytest.mark.parametrize(
    ("command", "rows", "key"),
    [
        (["generate", "--family", "braided"], "test.jsonl", "path"),
        (["exits"], "test/metadata.jsonl", "answer_gt"),
    ],
)
def test_a_dataset_is_made_checked_and_scored(venv, tmp_path, command, rows, key):
    program = venv / "bin" / "maze-explorer"
    sizes = ["--num-train", 40, "--num-validation", 2, "--num-test", 8]
    assert call(program, *command, *sizes, "--output-dir", "data", folder=tmp_path).returncode == 0
    assert call(program, "check", "data", folder=tmp_path).returncode == 0
    truths = [json.loads(line)[key] for line in (tmp_path / "data" / rows).read_text().splitlines()]
    outputs = [{"output": truth if key == "path" else truth["value"]} for truth in truths]
    (tmp_path / "run.jsonl").write_text("\n".join(map(json.dumps, outputs)))
    assert "8 of 8" in call(program, "score", "run.jsonl", "--dataset", "data", folder=tmp_path).stdout
    assert call(program, "report", "run.jsonl", "--dataset", "data", folder=tmp_path).returncode == 0
    assert "8 of 8" in (tmp_path / "report.html").read_text()


def test_serve_shows_each_tab_and_the_demo(venv, tmp_path):
    port = free_port()
    command = [venv / "bin" / "maze-explorer", "serve", "--no-browser", "--port", str(port)]
    with running(command, port, tmp_path), chromium() as browser:
        tab = Tab(browser.new_context(), f"http://127.0.0.1:{port}/").open()
        tab.click("Exits", "tab")
        tab.wait_for_canvas("exits")
        tab.click("Inspect", "tab")
        tab.click("Open the demo")
        tab.see("164 of 300 solved")
        tab.role("slider", "Frame").wait_for()
        assert tab.faults == []


def test_types_and_font_licences_ship(venv):
    (package,) = venv.glob("lib/*/site-packages/maze_explorer")
    assert (package / "py.typed").is_file()
    fonts = {
        font.name.partition("-")[0] for kind in ("[ot]tf", "woff2") for font in package.rglob(f"*.{kind}")
    }
    assert fonts
    assert fonts == {licence.name.partition("-")[0] for licence in package.rglob("*-LICENSE.txt")}


def test_a_missing_extra_gives_the_install_command(venv, tmp_path):
    flags = ["--family", "perfect", "--push", "ada/mazes"]
    message = call(venv / "bin" / "maze-explorer", "generate", *flags, folder=tmp_path).stderr
    assert "pip install" in message
    assert "Traceback" not in message


def test_ask_works_after_the_install_command_that_it_gives(venv, tmp_path):
    dataset = mx.export(mx.ExitSettings(num_train=0, num_validation=0, num_test=3), tmp_path / "data")
    with serving(dataset.splits["test"]) as server:
        flags = ["--base-url", server.url, "--model", MODEL, "--output", "replies.jsonl"]
        command = [venv / "bin" / "maze-explorer", "ask", "data", *flags]
        advice = call(*command, folder=tmp_path).stderr.partition("Run: ")[2]
        assert call(*shlex.split(advice), folder=tmp_path).returncode == 0
        assert "3 of 3" in call(*command, folder=tmp_path).stdout
