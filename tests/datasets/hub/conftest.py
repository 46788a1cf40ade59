import pytest

import maze_explorer as mx
from tests.hub_fixture import mock_hub  # noqa: F401

SETTINGS = {
    "planning": lambda **given: mx.PlanningSettings(family="braided", tier="easy", **given),
    "exits": lambda **given: mx.ExitSettings(**given),
}


@pytest.fixture(autouse=True)
def _never_the_live_hub(mock_hub):  # noqa: F811
    pass


@pytest.fixture(params=SETTINGS)
def task(request):
    return request.param


@pytest.fixture
def export(tmp_path):
    """Write a tiny dataset, over the one that the test wrote before."""

    def write(task, **given):
        settings = SETTINGS[task](**{"num_train": 4, "num_validation": 2, "num_test": 3} | given)
        mx.export(settings, tmp_path / "dataset", overwrite=True, workers=1)
        return tmp_path / "dataset"

    return write
