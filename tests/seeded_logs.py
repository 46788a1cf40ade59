"""Logs of two models with three seeds each, whose rates are known."""

import numpy as np

import maze_explorer as mx

ROWS, STEPS = 20, (100, 200, 300)
SOLVED = {
    ("ours", 1): {"validation": (4, 12, 12), "test": (5, 10, 19)},
    ("ours", 2): {"validation": (6, 9, 15), "test": (7, 20, 14)},
    ("ours", 3): {"validation": (16, 8, 2), "test": (15, 9, 3)},
    **{("base_line", seed): {"validation": (1, 2, 3), "test": (2, 3, 3 + seed)} for seed in (1, 2, 3)},
}


def write_seeded(folder):
    """Returns the dataset. The logs are in `folder / "logs"`."""
    settings = mx.PlanningSettings(tier="easy", num_train=30, num_validation=ROWS, num_test=ROWS)
    dataset = mx.export(settings, folder / "easy", workers=1)
    for (model, seed), splits in SOLVED.items():
        for split, counts in splits.items():
            evaluate = mx.Evaluator(dataset, split, log_dir=folder / "logs" / model / f"seed={seed}")
            for step, count in zip(STEPS, counts, strict=True):
                outputs = dataset.arrays(split)["target_ids"]
                outputs[count:, 1] = np.resize([3, 7, *outputs[:3, 0]], ROWS - count)
                evaluate(outputs, step=step)
    return dataset
