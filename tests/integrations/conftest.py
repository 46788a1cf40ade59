from tests.hub_fixture import mock_hub  # noqa: F401
