"""What a model wrote, apart from its record."""

import pandas as pd
import pytest

import maze_explorer as mx
from tests.made_logs import write_log

SETTINGS = mx.PlanningSettings(tier="easy", num_test=3)
ROWS = list(mx.examples(SETTINGS, "test"))
TEXTS = [[f'Try "{turn}".\nFinal answer: {list(row.path)}' for turn in range(2)] for row in ROWS]
FIRST, BOTH = [texts[0] for texts in TEXTS], [text for texts in TEXTS for text in texts]


@pytest.mark.parametrize(
    ("records", "written"),
    [
        ([{"index": at, "response": text} for at, text in enumerate(FIRST)], FIRST),
        ([{"index": at, "responses": texts} for at, texts in enumerate(TEXTS)], BOTH),
        ([{"response_1": one, "response_2": two} for one, two in TEXTS], BOTH),
        ([{"choices": [{"message": {"content": text}}]} for text in FIRST], FIRST),
        ([{"prediction": list(row.path), "loss": 1} for row in ROWS], [str(list(row.path)) for row in ROWS]),
    ],
)
def test_in_every_form(records, written, tmp_path):
    pd.DataFrame(records).to_csv(tmp_path / "a.csv", index=False)
    for source in (records, write_log(tmp_path / "a.jsonl", records), tmp_path / "a.csv"):
        run = mx.score(source, SETTINGS)
        assert [run[at].written for at in range(len(run))] == written
