"""Datasets in the formats of trainers for reinforcement learning."""

TRAINERS = ("verl", "easyr1", "trl")
DATASET_FORMATS = ("jsonl", "hrm", "maze-dataset")
"""What else `convert` writes, for planning."""
