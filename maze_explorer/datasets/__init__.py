"""Datasets as files: safe writes, tolerant reading, the dataset card and the Hub."""

SPLITS = ("train", "validation", "test")
