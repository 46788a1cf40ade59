"""Datasets on the Hugging Face Hub. huggingface_hub is imported only when the Hub is used."""

from maze_explorer.datasets.hub.client import is_hub_id
from maze_explorer.datasets.hub.download import fetch, fetch_file
from maze_explorer.datasets.hub.upload import check_login, push

__all__ = ["check_login", "fetch", "fetch_file", "is_hub_id", "push"]
