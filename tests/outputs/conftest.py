import json

import pytest

import maze_explorer as mx

ROWS = 24


class Task:
    """A dataset, with a right and a wrong reply to each row."""

    def __init__(self, dataset, right, wrong):
        self.dataset, self.right, self.wrong = dataset, right, wrong

    def score(self, predictions, **options):
        return mx.score(predictions, self.dataset, **options)


@pytest.fixture(scope="package")
def tasks(tmp_path_factory):
    sizes = {"seed": 3, "num_train": 0, "num_validation": 0, "num_test": ROWS}
    planning = mx.export(
        mx.PlanningSettings(family="braided", tier="easy", **sizes),
        tmp_path_factory.mktemp("planning"),
        workers=1,
    )
    # With so few rows, whether an unknown id fits clearly better than the lines depends on the answers.
    exits = mx.export(
        mx.ExitSettings(construction="decoy", **sizes), tmp_path_factory.mktemp("exits"), workers=1
    )
    paths = [list(row.path) for row in planning.splits["test"]]

    def replies(right):
        for each in exits.splits["test"]:
            label = next(label for label in each.exit_points if (label == each.answer) == right)
            yield json.dumps({"annotation": each.exit_points[label], "answer": label})

    return {
        "planning": Task(
            planning, [str(path) for path in paths], [str(path[:1] + path[2:]) for path in paths]
        ),
        "exits": Task(exits, list(replies(True)), list(replies(False))),
    }


@pytest.fixture(scope="package", params=["planning", "exits"])
def task(request, tasks):
    return tasks[request.param]
