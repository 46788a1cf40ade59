from tests.hub_fixture import mock_hub  # noqa: F401

# These need xlm-core. pytest still collects a file that is named outright, as ./run does.
collect_ignore_glob = ["test_*.py"]
