"""Speed and growth, each figure beside its baseline from the same run."""
