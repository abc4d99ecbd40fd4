import re
from pathlib import Path

import nbclient
import nbformat
import pytest

TOUR = Path(__file__).parents[1] / "docs" / "tour.ipynb"


@pytest.mark.slow
def test_the_notebook_runs_draws_and_teaches_its_three_networks(tmp_path):
    notebook = nbformat.read(TOUR, as_version=4)
    nbclient.execute(notebook, cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 11
    printed = "".join(output.get("text", "") for output in outputs)
    assert "It loads as: MyReader" in printed
    shares = [int(share) for share in re.findall(r"(\d+)% of the held-out", printed)]
    assert len(shares) == 3
    assert min(shares) > 55  # Always taking the last place gets half.
