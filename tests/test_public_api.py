"""What programs may rely on. A later release may add to these lists, and never take from them."""

import inspect
import subprocess
import sys

import pytest

import maze_explorer as mx
from maze_explorer.cli import main
from maze_explorer.integrations import rewards

# Arguments before the star may be given by position.
SIGNATURES = {
    "examples": "settings split='train' *",
    "exit_instance": "instance_seed settings=None *",
    "export": "settings folder * overwrite=False workers=None progress=None",
    "open_dataset": "location *",
    "check": "location * progress=None",
    "score": """predictions dataset split=None * name=None form=None field=None match=None values=None
        point_scale=None point_order=None prompt_variant=None progress=None reading=None parse=None""",
    "Reading": """* split=None form=None field=None match=None first_id=None id_part=None lines=None
        samples=None prompt_opens_reasoning=None values=None subgoal_values=None token_offset=None pad_id=None
        bos_id=None eos_id=None skip_start=None padding=None mask=None point_scale=None point_order=None
        prompt_variant=None pairs=None numbered_by=None shown_as=None answer_form=None""",
    "Evaluator": "dataset split='validation' * log_dir=None overwrite=False reading=None",
    "score_runs": "predictions dataset=None split=None * progress=None",
    "report": """predictions dataset=None output='report.html' * progress=None
        figures=None metric='success' select=None""",
    "probe": "dataset kind folder * num_rows=500 seed=0 overwrite=False progress=None",
    "convert": """dataset to folder * prompt_variant=None overwrite=False progress=None
        point_scale=None point_order=None show=None answer=None system=None template=None shots=0""",
    "messages": """row * show=None answer=None system=None template=None shots=0 dataset=None
        prompt_variant=None point_scale=None point_order=None""",
    "ask": """dataset output * model base_url=None split=None limit=None samples=1 concurrency=8
        point_scale=None point_order=None api_key_env=None show=None answer=None system=None template=None
        shots=0
        temperature=None max_tokens=None timeout=600.0 prompt_variant=None extra_body=None progress=None""",
    "push": "folder repo_id * private=True overwrite=False",
    "PlanningSettings": """* family='perfect' tier='hard' seed=2025 strategy=None maze_size=None
        min_subgoals=None max_subgoals=None max_path_length=None door_fraction=0.3 braid_fraction=1.0
        paths_per_pair=10 subgoal_mix='even' num_train=50000 num_validation=5000 num_test=5000
        carver='division' wall_fraction=0.35 mazes=None maze_sizes=None test_maze_sizes=None
        min_path_length=None""",
    "ExitSettings": """* family='perfect' tier='easy' seed=2025 construction='distant' target=None
        min_rows=None max_rows=None min_columns=None max_columns=None min_exits=None max_exits=None
        door_depth=None door_fraction=0.3 braid_fraction=1.0 variant=None theme=None font=None
        marker_shape=None width=1200 height=900 wall_width=None scale=None noise=False
        prompt_variant='answer_and_annotation'
        num_train=1000 num_validation=100 num_test=100 door_distance=None question='reachability' margin=2
        twins=False""",
    "Explorer": "settings=None * dataset=None predictions=None tab=None root=None height=720",
}
OPTIONS = "prompt_opens_reasoning=False reading=None parse=None"
REWARDS = {
    "verl_reward": "data_source solution_str ground_truth extra_info=None * " + OPTIONS,
    "easyr1_reward": "reward_inputs * " + OPTIONS,
    "trl_reward": "prompts completions ground_truth * " + OPTIONS,
}
PLANNING, EXITS, READING = (
    " ".join(word.partition("=")[0] for word in SIGNATURES[name].split()[1:])
    for name in ("PlanningSettings", "ExitSettings", "Reading")
)
CHAT = "model base_url temperature max_tokens timeout extra_body api_key_env"
PROMPT = "show answer system template shots prompt_variant point_scale point_order"
FLAGS = {
    "serve": f"split maze port root browser no_browser {CHAT}",
    "ask": f"output split limit samples concurrency {PROMPT} {CHAT}",
    "template": "show answer",
    "generate": f"{PLANNING} maze output_dir plot overwrite workers push private public",
    "exits": f"{EXITS} output_dir overwrite workers push private public",
    "check": "json",
    "convert": f"to output_dir {PROMPT} overwrite",
    "probe": "kind output_dir num_rows seed overwrite",
    "score": f"dataset json verdicts overwrite metric select {READING}",
    "report": f"dataset output figures metric select {READING}",
    "xlm-configs": "hub local overwrite",
}
LINKED = {
    "planning": f"""{PLANNING} split index view layers wave_from subgoals step probe probe_rows probe_seed
        own_maze ask_show ask_answer""",
    "exits": f"{EXITS} split index view layers answer ask_show",
    "inspect": """against split form field match values point_scale point_order asked_variant
        selected baseline outcome kind change
        slice slice_by then_by sort rows_as position layers step finding course curve play frame""",
}


def test_the_names():
    assert sorted(mx.__all__) == sorted([*SIGNATURES, "Maze", "MazeExplorerError"])
    assert issubclass(mx.MazeExplorerError, ValueError)


@pytest.mark.parametrize("name", SIGNATURES | REWARDS)
def test_the_arguments(name):
    function = (
        mx.Explorer.__init__ if name == "Explorer" else getattr(rewards if name in REWARDS else mx, name)
    )
    by_position, by_keyword = [], []
    for each in inspect.signature(function).parameters.values():
        text = each.name if each.default is each.empty else f"{each.name}={each.default!r}"
        if each.name != "self":
            (by_position if each.kind is each.POSITIONAL_OR_KEYWORD else by_keyword).append(text)
    positional, keywords = (part.split() for part in (SIGNATURES | REWARDS)[name].split("*"))
    assert by_position[: len(positional)] == positional
    assert set(keywords) <= {*by_position, *by_keyword}


@pytest.mark.parametrize("command", FLAGS)
def test_the_flags(command):
    flags = {
        flag for each in main.get_command(None, command).params for flag in each.opts + each.secondary_opts
    }
    assert {f"--{name.replace('_', '-')}" for name in FLAGS[command].split()} <= flags


@pytest.mark.parametrize("tab", LINKED)
def test_the_link_parameters(tab):
    assert set(LINKED[tab].split()) <= set(getattr(mx.Explorer(), tab).LINKED)


@pytest.mark.slow
def test_the_attributes_of_what_is_returned(tmp_path):
    sizes = {"num_train": 0, "num_validation": 0, "num_test": 1}
    planning = mx.export(mx.PlanningSettings(tier="easy", **sizes), tmp_path / "planning")
    exits = mx.export(mx.ExitSettings(**sizes), tmp_path / "exits")
    row, instance = planning.splits["test"][0], exits.splits["test"][0]
    run, replies = mx.score([row.path], planning), mx.score(["A"], exits)
    explorer = mx.Explorer(dataset=planning, predictions=run)
    for value, names in [
        (planning, "task folder settings splits maze"),
        (exits, "task folder settings splits"),
        (row.maze, "grid height width free_cells neighbours cell position from_text from_grid _repr_png_"),
        (row, "path subgoals subgoal_pos maze to_dict _repr_png_"),
        (
            instance,
            "instance_id instance_seed picture png prompt answer point target pair_id record _repr_png_",
        ),
        (mx.convert(planning, "trl", tmp_path / "trl"), "files config"),
        (mx.check(planning.folder), "ok problems warnings to_dict"),
        (run, "name table successes success_rate interval kind_counts variables success_by figures counts"),
        (run, "reading notes warnings model step file findings pass_at_k tokens"),
        (mx.score_runs([run]), "table summary results by_dataset plot_curves problems"),
        (mx.score(["A"] * 2, exits).findings[0], "type variables sentence rows"),
        (run[0], "line verdict target raw stop_reason after_stop save_gif _repr_png_"),
        (
            run[0].verdict,
            "success optimal exact kind kinds sentence cells subgoals subgoal_status first_bad_step",
        ),
        (
            replies[0],
            "success kind sentence instance raw point picture answer_score annotation_score overall",
        ),
        (explorer, "planning exits inspect tab settings dataset load runs run rows failures example edit"),
    ]:
        assert [name for name in names.split() if not hasattr(value, name)] == []
    for table in (run.table, replies.table):
        assert {"line", "row", "success", "kind"} <= set(table)


def test_a_script_that_only_generates_never_loads_the_page():
    script = "import sys, maze_explorer as mx; next(mx.examples(mx.PlanningSettings())); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"panel", "bokeh", "param", "pandas"} & set(loaded.split())
