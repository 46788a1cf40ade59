"""Real runs that ship with the package, for trying the inspector without a model."""

from pathlib import Path

from maze_explorer.planning.dataset.opening import open_planning
from maze_explorer.planning.prediction import Prediction
from maze_explorer.planning.scorer import score_walks
from maze_explorer.runs.run import Run

FOLDER = Path(__file__).with_name("demo_data")
TRAINING = FOLDER.with_name("demo_training")
"""A dataset, with a folder of logs for each model."""
TRAINING_DESCRIPTION = (
    "Two small transformers (3 layers each) trained on braided-easy: an insertion model, ILM, with its "
    "decode history, and an autoregressive one, ARLM. Five checkpoints of each answer the same 300 "
    "test rows. The outputs are xlm-core's prediction logs, unedited."
)
DESCRIPTION = (
    "Two checkpoints of one small autoregressive transformer (3 layers, 399k parameters), trained on "
    "braided-easy and saved after 296 and 1,274 steps. Each answers the same 300 test rows. "
    "The outputs are xlm-core's prediction logs, unedited."
)


def demo_runs() -> tuple[Run[Prediction], Run[Prediction]]:
    """The early and the late checkpoint."""
    dataset = open_planning(FOLDER)
    early, late = (
        score_walks(FOLDER / f"step-{step}.jsonl.gz", dataset, name=f"{stage} (step {step})")
        for stage, step in (("early", 296), ("late", 1274))
    )
    return early, late
