"""The examples in the package's docstrings. They may use `np`, `keras` and `qa_models`."""

import doctest
import importlib
from pathlib import Path

import keras
import numpy as np
import pytest

import qa_models

ROOT = Path(__file__).parents[1]
MODULES = sorted(
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in (ROOT / "qa_models").rglob("*.py")
    if ">>> " in path.read_text(encoding="utf-8")
)


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_give_what_they_show(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"keras": keras, "np": np, "qa_models": qa_models}
    try:
        doctest.testmod(importlib.import_module(name), extraglobs=names, raise_on_error=True)
    except doctest.UnexpectedException as failure:
        _, error, _ = failure.exc_info
        if "model hub" in str(error):
            pytest.skip(f"needs the model hub: {error}")
        raise error from None
    except doctest.DocTestFailure as failure:
        pytest.fail(f"{failure.example.source}gave {failure.got}not {failure.example.want}")
