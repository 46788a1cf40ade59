import hashlib
import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from maze_explorer.exits.dataset.check import check_exits
from maze_explorer.exits.dataset.export import export_exits
from maze_explorer.exits.generation import instance_at
from maze_explorer.exits.settings import VARIANTS
from tests.exits.mazes import SMALL, edit_row, read_rows, write_rows

ROWS, RECORDS, PICTURE = "train/metadata.jsonl", "traces/train.jsonl", "train/train-000001.png"
SECOND = instance_at(SMALL, "train", 1)
WRONG = next(label for label in "AB" if label != SECOND.answer)


@pytest.fixture
def folder(tmp_path):
    export_exits(SMALL, tmp_path, workers=1)
    return tmp_path


def faults_on_line_2(folder):
    report = check_exits(folder)
    assert not report.ok
    assert {problem.line for problem in report.problems} <= {2, None}
    return " | ".join(problem.problem for problem in report.problems if problem.line)


@pytest.mark.slow
@pytest.mark.parametrize(
    "chosen",
    [{"variant": variant, "family": "imperfect", "noise": True} for variant in VARIANTS]
    + [
        {"wall_width": 2},
        {"wall_width": 14},
        {"tier": "hard", "family": "braided", "width": 1200, "height": 900},
    ],
    ids=str,
)
def test_a_fresh_export_passes(tmp_path, chosen):
    export_exits(replace(SMALL, **chosen), tmp_path, workers=1)
    reports = []
    report = check_exits(tmp_path, lambda *each: reports.append(each))
    assert (report.problems, reports[-1]) == ([], (10, 10))
    assert all("within radius" in warning for warning in report.warnings)
    assert json.loads(json.dumps(report.to_dict()))["solved"] == 10


def test_sealed_passes_and_shows_the_shortcut(tmp_path):
    export_exits(replace(SMALL, construction="sealed"), tmp_path, workers=1)
    report = check_exits(tmp_path)
    assert report.ok
    assert "shortcut: the exit's own cell answers 100% of the instances, and chance is 25%" in str(report)


def open_the_doors(record):
    trace = record["execution_trace"]
    trace["open_edges"] += trace["solver_trace"]["closed_doors"].values()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "change", "fault"),
    [
        (ROWS, lambda row: row["answer_gt"].update(value=WRONG), f"the answer is {WRONG}, but"),
        (ROWS, lambda row: row["annotation_gt"].update(value=[9, 9]), "is not the centre of exit"),
        (ROWS, lambda row: row.update(width=7), "differ in width"),
        (ROWS, lambda row: row.pop("prompt"), "the field 'prompt' is missing"),
        (RECORDS, open_the_doors, "but the maze disagrees"),
        (RECORDS, open_the_doors, "disagrees with the record about"),
        (
            RECORDS,
            lambda r: r["execution_trace"]["open_edges"].append([[0, 0], [2, 0]]),
            "neighbouring cells",
        ),
        (RECORDS, lambda r: r["execution_trace"].update(start_cell=[99, 0]), "is not a [column, row]"),
        (RECORDS, lambda r: r["execution_trace"]["solver_trace"].update(routes={}), "routes or doors"),
        (RECORDS, lambda r: r["execution_trace"]["solver_trace"].update(closed_doors={}), "no closed door"),
    ],
)
def test_a_damaged_row_is_reported_with_its_line(folder, name, change, fault):
    edit_row(folder / name, 1, change)
    assert fault in faults_on_line_2(folder)


def test_a_line_that_is_not_json_spoils_no_other(folder):
    lines = (folder / ROWS).read_text().splitlines()
    (folder / ROWS).write_text("\n".join([lines[0], lines[1][:40], *lines[2:]]))
    assert "not valid JSON" in faults_on_line_2(folder)


def erase_marker(path):
    picture = SECOND.picture
    x0, y0, _, _ = box = SECOND.exit_boxes["A"]
    picture.paste(picture.getpixel((x0 - 1, y0 - 1)), box)
    picture.save(path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda path: path.write_bytes(SECOND.png[:900]), "the picture is damaged"),
        (lambda path: Image.new("RGB", (20, 10)).save(path), "is 20 x 10 pixels"),
        (lambda path: shutil.copy(path.with_name("train-000000.png"), path), "disagrees with the record"),
        (erase_marker, "no marker where exit A is recorded"),
    ],
)
def test_a_wrong_picture_is_found_even_with_a_matching_digest(folder, damage, fault):
    damage(folder / PICTURE)
    assert "differs from its recorded SHA-256" in faults_on_line_2(folder)
    digest = hashlib.sha256((folder / PICTURE).read_bytes()).hexdigest()
    edit_row(folder / RECORDS, 1, lambda record: record.update(image_sha256=digest))
    assert fault in faults_on_line_2(folder)


def test_a_missing_picture_is_reported(folder):
    (folder / PICTURE).unlink()
    assert "train-000001.png: no such file" in faults_on_line_2(folder)


def test_a_maze_in_two_splits_and_a_wrong_count_are_reported(folder):
    shutil.copy(folder / PICTURE, folder / "test")
    for source, target in ((ROWS, "test/metadata.jsonl"), (RECORDS, "traces/test.jsonl")):
        write_rows(folder / target, [*read_rows(folder / target), read_rows(folder / source)[1]])
    text = str(check_exits(folder))
    assert "test.jsonl, line 4: this maze is also in train" in text
    assert "has 4 rows, but the settings ask for 3" in text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("made", "old", "new", "fault"),
    [
        ({"door_depth": 1}, '"door_depth": 1', '"door_depth": 9', "steps deep, not 9 or more"),
        ({"family": "braided"}, '"braided"', '"perfect"', "has a loop"),
    ],
)
def test_mazes_are_held_to_the_recorded_settings(tmp_path, made, old, new, fault):
    export_exits(replace(SMALL, **made), tmp_path, workers=1)
    (tmp_path / "exits.json").write_text((tmp_path / "exits.json").read_text().replace(old, new))
    assert fault in str(check_exits(tmp_path))
