from pathlib import Path

import pytest

from tests.mock_chat import MODEL, serving

FOLDER = Path(__file__).parents[1] / "notebooks"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["planning", "exits", "inspecting", "training"])
def test_a_notebook_is_stripped_and_runs(name, tmp_path, monkeypatch):
    # These take seconds to import, which every collection of the tests would pay.
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(FOLDER / f"{name}.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    if name == "training":
        pytest.importorskip("torch")
        monkeypatch.setenv("MAZE_STEPS", "10")
    with serving() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("MAZE_MODEL", MODEL)
        NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert bool(server.bodies) == (name == "exits")
    kinds = {
        kind
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        for kind in output.get("data", ())
    }
    assert {"image/png", "application/vnd.holoviews_exec.v0+json"} <= kinds
