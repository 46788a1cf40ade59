# These install into new venvs, which takes minutes. `make test-wheel` names the file, so it is collected.
collect_ignore_glob = ["test_*.py"]
