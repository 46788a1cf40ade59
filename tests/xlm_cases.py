"""Token-id cases with the verdicts of xlm-core's own metric."""

import json

# These have a prompt with left padding or BOS, which the metric warns about.
COLLATED = {
    "left-padded prompt",
    "prompt ends with BOS",
    "xlm-core collated prompt: left pads, subgoals, BOS",
}


def edge_cases(reference):
    """The 58 cases, and the maze.json that they are about."""
    folder = reference / "predictions"
    cases = [json.loads(line) for line in (folder / "edge_cases.jsonl").read_text().splitlines()]
    assert len(cases) == 58
    return cases, folder / "dataset" / "maze.json"
