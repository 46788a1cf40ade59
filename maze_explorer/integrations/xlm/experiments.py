"""The text of the experiments, one for each model. `mx_dataset=NAME` gives them the data and its sizes.

Their names start with mx_, because Hydra takes any config of xlm-core's before one of ours of the same name.
"""

from textwrap import indent

PACKAGE = "maze_explorer.integrations.xlm"
GLOBAL = "# @package _global_\n"
LOADERS = {
    "train": ["lm"],
    "val": ["lm", "prediction"],
    "test": ["lm", "prediction"],
    "predict": ["prediction"],
}
"""xlm-core's data loaders, by stage."""
_GREEDY = "  sampling_method: sample_top_k\n  top: 1\n"


def experiments() -> dict[str, str]:
    """Each file's text by its relative path."""
    texts = {"arlm": _arlm(), "ilm": _ilm(anchored=False), "ilm_anchored": _ilm(anchored=True)}
    return {f"experiment/mx_{name}.yaml": text for name, text in (texts | {"flexmdm": _flexmdm()}).items()}


def _arlm() -> str:
    groups = {
        "datamodule": "star_arlm",
        "model_type": "arlm_seq2seq",
        "model": "rotary_transformer_small_arlm",
    }
    return _experiment(groups, ["BOS"], "EOS", has_history=False) + f"predictor:\n{_GREEDY}"


def _flexmdm() -> str:
    groups = {"datamodule": "star_flexmdm", "noise_schedule": "flexmdm_linear"}
    groups |= {"model_type": "flexmdm_seq2seq", "model": "ddit_flexmdm"}
    own = "len_predict_type: expectation\npredictor:\n  return_history: true\n  top_k: 1\n"
    return _experiment(groups, ["BOS"], "EOS", has_history=True) + own


def _ilm(*, anchored: bool) -> str:
    groups = {"datamodule": "star_ilm", "model_type": "ilm_stopping_seq2seq"}
    groups["model"] = "rotary_transformer_small_ilm_stopping"
    collators = {"prediction": f"_target_: {PACKAGE}.collators.PredictionCollator\n"}
    if anchored:
        collators["prediction"] += "anchored: true\n"
        collators["lm"] = f"_target_: {PACKAGE}.collators.AnchoredCollator\n"
    managers = ""
    for stage, names in LOADERS.items():
        if own := [_nested([name, "collator"], collators[name]) for name in names if name in collators]:
            managers += _nested([stage], "".join(own))
    # ILM's own update functions take the path to start where the input ends. FlexMDM's look for BOS.
    metrics = "".join(
        _nested([name], f"update_fn: flexmdm.metrics_flexmdm.seq2seq_{name}_update_fn\n")
        for name in ("exact_match", "token_accuracy")
    )
    return f"""\
{_experiment(groups, ["CLS", "BOS"], "BOS", has_history=True, other_metrics=metrics)}\
predictor:
  return_history: true
  stopping_threshold: 0.25 # at xlm-models' 0.9, a small model goes on inserting into a finished path
{_GREEDY}\
  second_top: 1
{_nested(["datamodule", "dataset_managers"], managers)}"""


def _experiment(
    groups: dict[str, str], in_prompt: list[str], in_path: str, *, has_history: bool, other_metrics: str = ""
) -> str:
    """`in_prompt` and `in_path` are the special tokens that the model adds to each."""
    overrides = "".join(f"  - override /{group}: {choice}\n" for group, choice in groups.items())
    metrics = "".join(
        _nested([stage, "prediction"], _metrics(stage, other_metrics)) for stage in ("val", "test")
    )
    return f"""\
{GLOBAL}\
defaults:
  - /mx_dataset: ???
{overrides}\
  - override /post_hoc_evaluator: null # it would copy each log to a results file
  - _self_

block_size: ${{eval:${{mx_dataset.max_path_length}}+1}} # with {in_path}
input_block_size: ${{eval:${{mx_dataset.max_subgoals}}+{len(in_prompt)}}} # with {" and ".join(in_prompt)}
global_batch_size: ${{per_device_batch_size}}
monitored_metric: val/lm/accumulated_loss
trainer:
  val_check_interval: null
  limit_val_batches: 8 # the same rows for every model, and few, since histories are large
global_components:
  tokenizer:
    _target_: xlm.datamodule.SimpleSpaceTokenizer.for_numbers
    vocab_size: ${{mx_dataset.vocab_size}}
log_predictions:
  fields_to_keep_in_output: [text, truth{", history" if has_history else ""}]
  inject_target: target_ids
  writers: [file]
{_nested(["reported_metrics"], metrics)}"""


def _metrics(stage: str, others: str) -> str:
    return f"""\
{others}\
maze_success:
  _target_: xlm.metrics.MetricWrapper
  name: maze_success
  prefix: {stage}/prediction
  update_fn: {PACKAGE}.success_update_fn
  metric:
    _target_: {PACKAGE}.MazeSuccess
    repo_id: ${{mx_dataset.repo_id}}
    metadata_path: ${{mx_dataset.folder}}
"""


def _nested(keys: list[str], text: str) -> str:
    for key in reversed(keys):
        text = f"{key}:\n{indent(text, '  ')}"
    return text
