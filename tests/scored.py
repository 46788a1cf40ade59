"""Short ways to a verdict or a run."""

import maze_explorer as mx
from maze_explorer.evaluate.one_reply import judge_completion
from maze_explorer.planning.demo import FOLDER
from maze_explorer.planning.example import Example
from maze_explorer.tasks import TASKS


def score_text(text, maze, subgoals):
    return judge_completion(text, TASKS["planning"], Example(maze, (), tuple(subgoals), ()))


def demo_runs():
    steps = {"early": 296, "late": 1274}
    return [
        mx.score(FOLDER / f"step-{n}.jsonl.gz", FOLDER, name=f"{name} (step {n})")
        for name, n in steps.items()
    ]


def judge_reply(instance, text, reading=None):
    return judge_completion(text, TASKS["exits"], instance, reading)
