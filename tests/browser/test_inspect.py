import csv
import gzip
import io
import json
import shutil
import zipfile

from playwright.sync_api import expect

import maze_explorer as mx
from maze_explorer.planning.demo import FOLDER
from tests.browser.driver import explorer_command, free_port, running
from tests.scored import demo_runs

EARLY, LATE = demo_runs()
FAILED = LATE.table.index[~LATE.table["success"]].tolist()


def see_the_findings(tab):
    tab.see("216 of 300 solved")
    tab.see("Solves 96% of the 127 rows without a forced detour, and 54% of the 173 with one.")
    tab.unfold("Slices", "Comparison")
    for bar in ("no: 96% of 127", "yes: 54% of 173", "fixed: 112", "broken: 20"):
        expect(tab.role("button", bar)).to_be_visible()


def test_a_new_user_uploads_two_logs_and_finds_why_they_fail(tab, reference):
    folder = reference / "predictions"
    logs = sorted((folder / "xlm_arlm").rglob("*.jsonl"), key=lambda path: int(path.stem.rpartition("=")[2]))
    tab.open()
    tab.click("Braided")
    tab.click("Easy")
    tab.click("Inspect", "tab")
    tab.see("braided-easy, seed 2025")
    tab.upload(*logs)
    see_the_findings(tab)


def test_a_runs_bars_filter_its_rows(tab):
    tab.open("?tab=inspect&run=demo", "inspect")
    see_the_findings(tab)
    tab.see_walk(LATE[FAILED[0]].verdict.cells, "inspect")
    tab.see(LATE[FAILED[0]].verdict.sentence)
    tab.press("ArrowRight")
    tab.see_walk(LATE[FAILED[1]].verdict.cells, "inspect")

    tab.click("yes: 54% of 173")
    tab.see("of 173 rows")
    tab.click("failed")
    rows = [json.loads(line) for line in tab.download("Filtered rows as JSONL").splitlines()]
    table = LATE.table
    assert [row["line"] for row in rows] == table["line"][table["forced_detour"] & ~table["success"]].tolist()


def test_two_runs_stand_side_by_side(tab):
    tab.open("?tab=inspect&run=demo", "inspect")
    tab.unfold("Comparison")
    tab.click("broken: 20")
    broken = LATE.table.index[EARLY.table["success"] & ~LATE.table["success"]][0]
    tab.see_walk(LATE[broken].verdict.cells, "inspect")
    tab.see_walk(EARLY[broken].verdict.cells, "baseline")
    tab.click("Gallery")
    expect(tab.page.locator(".gallery img")).to_have_count(9)
    tab.page.locator(".gallery button").nth(4).click()
    tab.see_query("position=")
    tab.open("?" + tab.page.url.partition("?")[2], "inspect")
    expect(tab.page.locator(".gallery button").nth(4)).to_have_attribute("aria-pressed", "true")


def test_the_table_sorts_and_two_variables_cross(tab):
    tab.open("?tab=inspect&run=demo", "inspect")
    tab.click("Length")
    tab.click("Length ↑")
    expect(tab.role("button", "Length ↓")).to_be_visible()
    longest = LATE.table["length"][FAILED].max()
    expect(tab.page.locator("tr.selected td").nth(3)).to_have_text(str(longest))
    tab.unfold("Slices")
    tab.choose("And by", LATE.variables["subgoal_count"])
    rows = LATE.table.query("forced_detour and subgoal_count == 4")
    tab.click(f"yes and 4: {rows['success'].mean():.0%} of {len(rows)}")
    tab.see(f"of {len(rows)} rows")


def test_tokens_maze_and_editor_are_linked(tab):
    prediction = LATE[FAILED[0]]
    cells = prediction.verdict.cells
    tab.open("?tab=inspect&run=demo", "inspect")
    tab.page.locator(".token").nth(3).click()
    tab.see(f"Step 3 of {len(cells) - 1} · cell {cells[3]}")
    tab.tap("inspect", *divmod(cells[6], 21)[::-1])
    expect(tab.page.locator(".token.current")).to_have_attribute("title", "Step 6")

    editor = tab.role("textbox", "Edit the sequence to score it again")
    editor.fill(" ".join(map(str, prediction.target.path)))
    tab.see("as edited · Solved.")
    editor.fill(f"{cells[0]} {cells[5]}")
    tab.see(f"Step 1 jumps from cell {cells[0]} to cell {cells[5]}")
    assert "jump" in tab.column("inspect-lines", "layer")
    tab.click("Restore")
    tab.see_walk(cells, "inspect")


def test_model_text_stays_text(tab, served):
    trap = "<img src=x onerror=alert(1)>"
    settings = mx.PlanningSettings(tier="easy")
    first = next(mx.examples(settings, "test"))
    (served.root / f"{trap}.txt").write_text(f"{' '.join(map(str, first.path))}\n=cmd() {trap}\n")
    tab.open("?tab=inspect&planning.tier=easy", None)
    tab.enter("Predictions file", f"{trap}.txt")
    tab.see("1 of 2 solved")
    expect(tab.page.locator("pre").filter(visible=True)).to_have_text(f"=cmd() {trap}")
    expect(tab.page.locator("img[onerror]")).to_have_count(0)
    rows = list(csv.DictReader(io.StringIO(tab.download("Filtered rows as CSV").decode("utf-8-sig"))))
    assert rows[1]["raw"] == f"'=cmd() {trap}"


def test_runs_are_queued_and_scored_again_on_request(tab, served):
    settings = mx.PlanningSettings(
        family="braided", tier="easy", seed=5, num_train=0, num_validation=0, num_test=3200
    )
    rows = mx.export(settings, served.root / "queued" / "five").splits["test"]
    (served.root / "five.jsonl").write_text("\n".join(json.dumps(row.to_dict()) for row in rows))
    same_maze = "planning.family=braided&planning.tier=easy&planning.seed=5"
    tab.open(f"?tab=inspect&{same_maze}&values=cells&run=absent.jsonl&run=five.jsonl", "inspect")
    tab.see("Scored on the planning settings braided-easy, seed 5")
    expect(tab.page.get_by_role("alert")).to_contain_text("absent.jsonl")
    tab.click("Open a dataset")
    tab.enter("Dataset folder or Hub id", "queued/five")
    tab.click("Score it again")
    tab.see("Scored on the dataset queued/five")
    tab.see("3,200 of 3,200 solved")
    expect(tab.page.locator(".run")).to_have_count(1)

    archive = zipfile.ZipFile(io.BytesIO(tab.download("Filtered rows as CSV")))
    written = csv.DictReader(io.StringIO(archive.read("five-verdicts.csv").decode("utf-8-sig")))
    assert [json.loads(row["cells"]) for row in written] == [list(row.path) for row in rows]


def test_a_rare_reading_option_is_checked_applied_and_kept_in_the_link(tab, served):
    rows = mx.examples(mx.PlanningSettings(tier="easy", num_test=5), "test")
    (served.root / "offset.jsonl").write_text(
        "\n".join(str([cell + 1000 for cell in row.path]) for row in rows)
    )
    tab.open("?tab=inspect&planning.tier=easy&run=offset.jsonl", None).see("Choose under Reading options")
    tab.unfold("Rarely needed")
    tab.choose("Values", "ids")
    tab.enter("Token offset", "many")
    tab.click("Read again")
    tab.see("Token offset: use a whole number")
    tab.enter("Token offset", 1000)
    tab.click("Read again")
    tab.see("5 of 5 solved")
    tab.reload("inspect").see("5 of 5 solved")
    tab.unfold("Load a run", "Reading options")
    expect(tab.role("textbox", "Token offset")).to_have_value("1000")


def test_a_large_upload_arrives_whole(tab, tmp_path):
    rows = list(mx.examples(mx.PlanningSettings(num_test=1200), "test"))
    (tmp_path / "large.jsonl").write_text("\n".join(json.dumps(row.path) for row in rows))
    assert (tmp_path / "large.jsonl").stat().st_size > 1_500_000
    tab.open("?tab=inspect", None).see("Predictions file")
    tab.upload(tmp_path / "large.jsonl")
    tab.see("1,200 of 1,200 solved")


def test_a_file_that_cannot_be_read_is_explained(tab, tmp_path):
    (tmp_path / "run.jsonl.gz").write_bytes(gzip.compress(b"[1, 2]\n" * 500)[:-20])
    tab.open("?tab=inspect", None)
    tab.see("Predictions file")
    tab.upload(tmp_path / "run.jsonl.gz")
    expect(tab.page.get_by_role("alert")).to_contain_text("run.jsonl.gz")


def test_exit_replies_show_both_points_and_the_closed_door(new_tab, tmp_path):
    settings = mx.ExitSettings(num_train=0, num_validation=0, num_test=12, target="reachable")
    rows = list(mx.export(settings, tmp_path / "data").splits["test"])
    replies = [
        {"instance_id": each.instance_id, "response": '{"annotation": [9, 9], "answer": "A"}'}
        for each in rows
    ]
    (tmp_path / "replies.jsonl").write_text("\n".join(map(json.dumps, replies)))
    port = free_port()
    with running(explorer_command(port, "data", "replies.jsonl"), port, tmp_path):
        tab = new_tab(f"http://127.0.0.1:{port}/").open(canvas="inspect")
        tab.see(f"{sum(each.answer == 'A' for each in rows)} of 12 solved")
        tab.unfold("Slices")
        tab.see("Answer against true label")
        tab.see("Baseline, chance")
        expect(tab.role("img", "The model's picture, with the true and the predicted point")).to_be_visible()
        layout = next(each for each in rows if each.answer != "A").layout
        assert tab.marks("inspect", "doors") == [
            ("×", *divmod(layout.exit("A").door, layout.maze.width)[::-1])
        ]


def test_serve_opens_with_its_dataset_and_runs(new_tab, tmp_path):
    shutil.copytree(FOLDER, tmp_path / "data")
    port = free_port()
    with running(
        explorer_command(port, "data", "data/step-296.jsonl.gz", "data/step-1274.jsonl.gz"), port, tmp_path
    ):
        tab = new_tab(f"http://127.0.0.1:{port}/").open(canvas="inspect")
        see_the_findings(tab)
        tab.click("Planning", "tab")
        tab.see_walk(LATE[0].target.path)
        tab.page.reload()
        tab.see_walk(LATE[0].target.path)
