"""The Hugging Face dataset card."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import yaml


def dataset_card(
    *,
    title: str,
    body: str,
    data_files: Mapping[str, str],
    features: Sequence[Mapping[str, Any]],
    digests: Mapping[str, str],
) -> str:
    """`data_files` maps each split to its path or pattern. Leave empty splits out: `datasets` raises on them.

    The `configs` header keeps stray files out of the splits. The digest in its description changes
    the cache key, without which `load_dataset` returns the old rows after a re-export.
    """
    digest = hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()
    header = {
        "pretty_name": title,
        "tags": ["maze", "synthetic"],
        "configs": [
            {
                "config_name": "default",
                "description": f"data sha256 {digest}",
                "data_files": [{"split": split, "path": path} for split, path in data_files.items()],
            }
        ],
        "dataset_info": {"features": list(features)},
    }
    return f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n# {title}\n\n{body.strip()}\n"
