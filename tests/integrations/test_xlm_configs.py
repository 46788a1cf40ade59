import sys
from itertools import product
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

import maze_explorer as mx
from maze_explorer.cli import main
from tests.mock_hub import files_in

CONFIGS = Path("configs")
MODELS = ("arlm", "ilm", "ilm_anchored", "flexmdm")
SHARED = {"datasets/maze.yaml", "datasets/mx_maze.yaml", "metrics/maze_success.yaml"}
SHARED |= {f"experiment/mx_{model}.yaml" for model in MODELS}
SUFFIXES = ("train", "val", "val_pred", "test", "test_pred")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(*flags):
    return CliRunner().invoke(main, ["xlm-configs", str(CONFIGS), *flags], catch_exceptions=False)


def config(name):
    return yaml.safe_load((CONFIGS / "datasets" / f"maze_{name}.yaml").read_text())


def configs_of(name):
    return {f"mx_dataset/{name}.yaml", *(f"datasets/maze_{name}_{suffix}.yaml" for suffix in SUFFIXES)}


def sizes(name):
    values = yaml.safe_load((CONFIGS / "mx_dataset" / f"{name}.yaml").read_text())["mx_dataset"]
    return values["vocab_size"], values["max_path_length"], values["max_subgoals"]


def dataset_in(folder, manifest='{"family": "braided", "tier": "easy"}'):
    Path(folder).mkdir(parents=True)
    Path(folder, "maze.json").write_text(manifest)


def test_nine_datasets_in_five_splits_point_at_the_hub():
    assert write().exit_code == 0
    names = map("_".join, product(("perfect", "imperfect", "braided"), ("easy", "medium", "hard")))
    assert set(files_in(CONFIGS)) == SHARED.union(*map(configs_of, names))
    assert config("perfect_hard_val_pred")["full_name"] == "brozonoyer/maze-perfect-hard/validation"
    assert write("--hub", "ada").exit_code == 0
    assert config("braided_easy_test")["full_name"] == "ada/maze-braided-easy/test"


@pytest.mark.parametrize("model", MODELS)
def test_every_experiment_decodes_greedily_on_the_same_rows(model):
    write()
    experiment = yaml.safe_load((CONFIGS / f"experiment/mx_{model}.yaml").read_text())
    greedy = {"top_k": 1} if model == "flexmdm" else {"sampling_method": "sample_top_k", "top": 1}
    assert greedy.items() <= experiment["predictor"].items()
    assert experiment["trainer"]["limit_val_batches"] == 8


def test_a_folder_of_exports_gives_all_nine(tmp_path):
    dataset_in("maze_data/braided-easy")
    assert write("--local", "maze_data").exit_code == 0
    assert config("perfect_hard_train")["folder"] == str(tmp_path / "maze_data" / "perfect-hard")


def test_one_export_gives_the_configs_of_its_family_and_tier(tmp_path):
    dataset_in("mine")
    assert write("--local", "mine").exit_code == 0
    assert set(files_in(CONFIGS)) == SHARED | configs_of("braided_easy")
    assert config("braided_easy_train")["folder"] == str(tmp_path / "mine")


def test_edits_are_kept_until_overwrite():
    write()
    with (CONFIGS / "datasets/maze_perfect_easy_val.yaml").open("a") as file:
        file.write("shuffle_seed: 1\n")
    (CONFIGS / "datasets/mine.yaml").write_text("a: 1")
    before = files_in(CONFIGS)
    result = write("--hub", "ada")
    assert result.exit_code == 1
    assert "edits in datasets/maze_perfect_easy_val.yaml. " in result.output
    assert "--overwrite" in result.output
    assert files_in(CONFIGS) == before
    assert write("--overwrite").exit_code == 0
    assert "shuffle_seed" not in config("perfect_easy_val")
    assert (CONFIGS / "datasets/mine.yaml").read_text() == "a: 1"


def test_windows_line_ends_are_no_edit():
    write()
    path = CONFIGS / "datasets/maze.yaml"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert write().exit_code == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--hub", "ada/mazes"], "--hub: use a namespace alone"),
        (["--local", "absent"], "no planning dataset here"),
        (["--local", "${home}"], "as an interpolation"),
        (["--local", "bare"], 'needs a known "family" and "tier"'),
        (["--local", "bare", "--hub", "ada"], "not both"),
    ],
)
def test_bad_flags_write_nothing(flags, message):
    dataset_in("bare", '{"grid": [[0]]}')
    result = write(*flags)
    assert result.exit_code != 0
    assert message in result.output
    assert not CONFIGS.exists()


def test_a_file_in_the_way_is_named():
    CONFIGS.mkdir()
    (CONFIGS / "datasets").touch()
    assert "configs/datasets: cannot be written" in write().output


def test_sizes_are_the_datasets_own_or_else_its_tiers():
    given = {"maze_size": 6, "max_path_length": 70, "max_subgoals": 3, "num_train": 40, "num_validation": 0}
    source = mx.export(
        mx.PlanningSettings(tier="easy", num_test=5, **given), "maze_data/perfect-easy", workers=1
    )
    probe = mx.probe(source, "more-subgoals", "probe", num_rows=10)
    assert write("--local", "maze_data").exit_code == write("--local", "probe").exit_code == 0
    assert (sizes("perfect_easy"), sizes("braided_hard")) == ((169, 70, 3), (1681, 400, 12))
    most = max(len(row.subgoals) for row in probe.splits["test"])
    assert sizes("perfect_easy_more_subgoals") == (169, 70, most) > sizes("perfect_easy")


def test_an_experiment_starts_with_its_package_and_keeps_edits():
    assert write().exit_code == write().exit_code == 0
    path = CONFIGS / "experiment" / "mx_ilm.yaml"
    assert path.read_text().startswith("# @package _global_\n")
    path.write_text(path.read_text().replace("stopping_threshold: 0.25", "stopping_threshold: 0.5"))
    assert "edits in experiment/mx_ilm.yaml" in write().output


def test_configs_that_xlm_core_hides_are_warned_of(tmp_path, monkeypatch):
    own = tmp_path / "site" / "xlm" / "configs" / "lightning_train" / "datasets"
    own.mkdir(parents=True)
    (tmp_path / "site" / "xlm" / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.delitem(sys.modules, "xlm", raising=False)
    assert "Warning" not in write().output
    for name in ("maze.yaml", "maze_perfect_easy_train.yaml", "star.yaml"):
        (own / name).touch()
    assert "Warning: your xlm-core has its own datasets/maze.yaml and 1 more" in write().stderr
