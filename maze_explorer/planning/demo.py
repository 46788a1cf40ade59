"""Real runs that ship with the package, for trying the inspector without a model."""

from pathlib import Path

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
