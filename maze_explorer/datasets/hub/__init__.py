"""Datasets on the Hugging Face Hub. huggingface_hub is imported only when the Hub is used."""

from maze_explorer.datasets.hub.address import is_hub_address
from maze_explorer.datasets.hub.client import fetch_file, is_hub_id
from maze_explorer.datasets.hub.opening import open_store
from maze_explorer.datasets.hub.target import PublicError, Target, Uploaded
from maze_explorer.datasets.hub.upload import check_push, push

__all__ = [
    "PublicError",
    "Target",
    "Uploaded",
    "check_push",
    "fetch_file",
    "is_hub_address",
    "is_hub_id",
    "open_store",
    "push",
]
