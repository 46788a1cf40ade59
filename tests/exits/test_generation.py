import json
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from maze_explorer.errors import SettingsError
from maze_explorer.exits import generation
from maze_explorer.exits.generation import instance_at, make_instance
from maze_explorer.exits.settings import PROMPT_VARIANTS, ExitSettings

DEFAULT = ExitSettings()


def test_an_instance_follows_from_its_own_seed():
    first = instance_at(ExitSettings(seed=7, num_test=1), "test", 12345)
    again = make_instance(first.instance_seed, DEFAULT)
    assert (again, again.png) == (first, first.png)
    assert pickle.loads(pickle.dumps(again)) == first


def test_neighbouring_seeds_share_no_instance():
    seeds = [instance_at(ExitSettings(seed=s), "train", at).instance_seed for s in (1, 2) for at in range(30)]
    assert len(set(seeds)) == 60 and max(seeds) < 2**53


@pytest.mark.parametrize(
    "look",
    [
        {"variant": "block_wall_maze"},
        {"theme": "plum"},
        {"font": "rounded"},
        {"marker_shape": "square"},
        {"wall_width": 17},
        {"scale": 0.6},
        {"noise": True},
        {"width": 800},
    ],
    ids=str,
)
def test_a_look_changes_the_picture_and_not_the_maze(look):
    plain, styled = (instance_at(settings, "train", 0) for settings in (DEFAULT, ExitSettings(**look)))
    assert styled.record["execution_trace"] == plain.record["execution_trace"]
    assert styled.png != plain.png
    assert styled.instance_id != plain.instance_id
    for name in {"theme", "font", "marker_shape"} - look.keys():
        assert styled.record["render_spec"][name] == plain.record["render_spec"][name]


def test_threads_get_the_same_pictures():
    def png(index):
        return instance_at(ExitSettings(width=640, height=480), "train", index).png

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(png, range(16))) == [png(index) for index in range(16)]


def test_nothing_is_drawn_until_the_picture_is_asked_for(monkeypatch):
    drawn = []
    monkeypatch.setattr(generation, "render_png", lambda *_: drawn.append(1) or b"picture")
    instance = make_instance(3, DEFAULT)
    assert instance.layout and instance.record and not drawn
    assert instance.png == instance._repr_png_() == b"picture" and drawn == [1]


def test_the_record_holds_one_answer_and_one_point():
    instance = make_instance(5, ExitSettings(target="unreachable"))
    record = instance.record
    trace, point = record["execution_trace"], list(instance.point)
    (item,) = trace["supporting_item_ids"]
    assert json.loads(json.dumps(record)) == record
    assert record["program"] == (
        "select_label(maze.exit, target_reachability=unreachable); scene=maze; scope=exit_reachability_label"
    )
    assert record["prompt_spec"]["bundle_id"] == "puzzles_maze_v1"
    assert record["answer_gt"] == {"type": "string", "value": instance.answer}
    assert record["annotation_gt"] == {"type": "point", "value": point}
    assert record["projected_annotation"] == {"point": point, "pixel_point": point, "value": point}
    assert (
        record["render_map"]["item_points_px"][item] == point == list(instance.exit_points[instance.answer])
    )
    assert trace["unreachable_exit_labels"] == [instance.answer] == [trace["answer_value"]]
    assert record["scalar_annotation_checked"] is True
    assert (instance.tier, instance.size, instance.file_name) == ("easy", (1200, 900), None)


@pytest.mark.slow
@pytest.mark.parametrize("prompt_variant", PROMPT_VARIANTS)
def test_prompts_ask_for_the_target_and_name_no_exit(prompt_variant):
    settings = replace(DEFAULT, prompt_variant=prompt_variant)
    instances = [make_instance(seed, settings) for seed in range(60)]
    assert len({each.prompt for each in instances}) > 30
    for each in instances:
        assert each.prompt_variant == prompt_variant
        assert "exactly one" in each.prompt.lower()
        assert each.prompt.endswith('"answer": "<letter>"}')
        assert ('"annotation": [x, y]' in each.prompt) == (prompt_variant == "answer_and_annotation")
        assert bool(re.search("cannot|cut off|no way", each.prompt)) == (each.target == "unreachable")
        assert ("paper" in each.prompt) == (each.variant == "paper_labyrinth_maze")
        assert not re.search(r'"[A-Z]"|\b[B-Z]\b', each.prompt)


@pytest.mark.parametrize(
    ("call", "setting"),
    [
        (lambda: make_instance(2**53, DEFAULT), "instance_seed"),
        (lambda: instance_at(DEFAULT, "dev", 0), "split"),
        (lambda: instance_at(DEFAULT, "test", -1), "index"),
    ],
)
def test_a_bad_argument_is_named(call, setting):
    with pytest.raises(SettingsError, match=f"^{setting}: "):
        call()
