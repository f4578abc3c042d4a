from pathlib import Path

import nbformat
from nbclient import NotebookClient

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.ipynb"


def test_the_tutorial_runs_and_finds_what_it_says(tmp_path):
    notebook = NotebookClient(nbformat.read(TUTORIAL, 4), resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    printed = "".join(output.get("text", "") for output in outputs)
    assert "shift of 5 pixels in y and -8 in x" in printed
    assert "1 cell is excluded" in printed
    assert sum("image/svg+xml" in output.get("data", {}) for output in outputs) == 3
    assert not [output for output in outputs if output.get("name") == "stderr"]
