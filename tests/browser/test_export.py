import io
import json
import shlex
import subprocess
import sys
import zipfile

import psutil
from playwright.sync_api import expect

import maze_explorer as mx
from maze_explorer.datasets.staging import LOCK
from tests.browser.driver import explorer_command, free_port, running, wait_until
from tests.browser.test_planning import row
from tests.hub_fixture import mock_hub  # noqa: F401
from tests.mock_hub import files_in

SMALL = "tier=easy&num_train=30&num_validation=3&num_test=3&view=export"
ENDLESS = "family=braided&num_train=2000000&view=export"


def export(tab, folder):
    tab.role("textbox", "Folder").fill(folder)
    tab.click("Export JSONL")


def test_perfect_hard_at_full_size_leaves_the_page_responsive(tab, served):
    tab.open()
    tab.click("Export")
    tab.click("Export JSONL")
    tab.see("Exporting…")
    tab.click("Next example")
    tab.see_walk(row(1).path)
    tab.see("Exported 60,000 rows")
    folder = served.root / "maze_data" / "perfect-hard"
    assert mx.check(folder).ok
    assert mx.open_dataset(folder).splits["train"][1] == row(1)


def test_the_command_and_the_download_give_the_same_files(tab, served, tmp_path):
    tab.open(f"?{SMALL}&family=imperfect&door_fraction=0.2")
    tab.enter("Test", 5)
    export(tab, "my mazes/one")
    tab.see("Exported 38 rows")
    written = files_in(served.root / "my mazes" / "one")
    _, *words = shlex.split(tab.page.locator("pre").filter(visible=True).inner_text())
    subprocess.run([sys.executable, "-m", "maze_explorer", *words], cwd=tmp_path, check=True)
    assert files_in(tmp_path / "my mazes" / "one") == written
    archive = zipfile.ZipFile(io.BytesIO(tab.download("Download as a zip")))
    assert {name.removeprefix("one/"): archive.read(name) for name in archive.namelist()} == written

    tab.enter("Seed", 1)
    tab.see("The settings have changed since this export.")
    tab.click("Export JSONL")
    tab.see("tick Overwrite")
    assert files_in(served.root / "my mazes" / "one") == written
    tab.page.get_by_label("Overwrite a dataset in that folder").check()
    tab.click("Export JSONL")
    tab.see("Exported 38 rows")
    assert json.loads((served.root / "my mazes" / "one" / "maze.json").read_text())["seed"] == 1


def test_the_page_stays_responsive_and_cancels(tab, served):
    tab.open(f"?{ENDLESS}")
    export(tab, "cancelled/data")
    tab.see("Exporting…")
    tab.click("Next example")
    tab.see_walk(row(1, family="braided").path)
    tab.click("Cancel")
    tab.see("Cancelled. Nothing was changed.")
    assert [path for path in (served.root / "cancelled").rglob("*") if path.is_file()] == []


def test_closing_the_tab_stops_its_export(new_tab, tmp_path):
    port = free_port()
    with running(explorer_command(port), port, tmp_path) as server:
        tab = new_tab(f"http://127.0.0.1:{port}/").open(f"?{ENDLESS}")
        export(tab, "data")
        wait_until(lambda: any(tmp_path.rglob("train.jsonl")))
        tab.page.close()

        def workers():
            children = psutil.Process(server.pid).children(recursive=True)
            return [child for child in children if "popen_loky" in " ".join(child.cmdline())]

        assert workers()
        wait_until(lambda: not any(path.is_file() for path in tmp_path.rglob("*")) and not workers())


def test_paths_outside_the_root_are_refused(tab, served, tmp_path):
    (served.root / "link").symlink_to(tmp_path)
    tab.open(f"?{SMALL}")
    for folder in ("../beside", "link/data", str(tmp_path)):
        export(tab, folder)
        expect(tab.page.get_by_role("alert")).to_contain_text(f"{folder}: outside")
    assert list(tmp_path.iterdir()) == []


def test_an_export_goes_to_the_hub_and_opens_from_it(new_tab, tmp_path, mock_hub):  # noqa: F811
    port = free_port()
    with running(explorer_command(port), port, tmp_path):
        tab = new_tab(f"http://127.0.0.1:{port}/").open(f"?{SMALL}&seed=8")
        tab.click("Upload to the Hugging Face Hub")
        tab.role("textbox", "Hub repository").fill("ada/mazes")
        export(tab, "data")
        tab.see("datasets/ada/mazes (private)")
        repo = mock_hub.repos["ada/mazes"]
        assert repo.private
        assert files_in(tmp_path / "data").items() <= repo.files.items()
        tab.open("?dataset=ada/mazes").see_walk(row(tier="easy", seed=8).path)


def test_the_page_asks_before_it_publishes_or_replaces(new_tab, tmp_path, mock_hub):  # noqa: F811
    mock_hub.add("ada/mazes", {"train.jsonl": b"theirs"})
    port = free_port()
    with running(explorer_command(port), port, tmp_path):
        tab = new_tab(f"http://127.0.0.1:{port}/").open(f"?{SMALL}")
        tab.page.get_by_label("Overwrite a dataset in that folder").check()
        tab.click("Upload to the Hugging Face Hub")
        tab.role("textbox", "Hub repository").fill("ada/mazes")
        for label in ("Public", "Overwrite the data in that repository"):
            export(tab, "data")
            tab.see(f"tick {label.split()[0]}")
            assert not (tmp_path / "data").exists()
            tab.page.get_by_label(label).check()
        export(tab, "data")
        tab.see("datasets/ada/mazes (public)")
        tab.see("--overwrite --push ada/mazes --public")
        assert files_in(tmp_path / "data").items() <= mock_hub.repos["ada/mazes"].files.items()


def test_a_closed_page_overwrites_nothing(new_tab, served):
    """The export takes a few seconds, which is far less than a closed page's session lingers."""
    folder = served.root / "kept"
    mx.export(mx.PlanningSettings(tier="easy", num_train=2, num_validation=0, num_test=0), folder)
    before = files_in(folder)
    tab = new_tab().open("?view=export&num_train=150000")
    tab.page.get_by_label("Overwrite a dataset in that folder").check()
    export(tab, "kept")
    wait_until((folder / LOCK).exists)
    tab.page.close()
    wait_until(lambda: not (folder / LOCK).exists())
    assert files_in(folder) == before


def test_a_field_with_an_error_stops_the_export(tab, served):
    tab.open(f"?{SMALL}")
    tab.role("textbox", "Seed").fill("12x")
    export(tab, "bad-seed")
    expect(tab.page.get_by_role("alert")).to_contain_text("Seed: use a whole number")
    assert not (served.root / "bad-seed").exists()
    tab.role("textbox", "Seed").fill("2025")
    tab.click("Export JSONL")
    tab.see("Exported 36 rows")
