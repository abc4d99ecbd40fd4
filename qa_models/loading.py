"""Opens a trained model of either kind."""

from __future__ import annotations

import importlib
import logging
import os
from typing import TYPE_CHECKING, overload

from qa_models import backend
from qa_models.answerer import SAMPLE_NOTE, Answerer
from qa_models.errors import InputError
from qa_models.storage import runs

if TYPE_CHECKING:
    from qa_models.squad.shipped import ShippedReader

_logger = logging.getLogger(__name__)

_Path = str | os.PathLike[str]


@overload
def load(path: None = None, *, vectors: _Path | None = None) -> ShippedReader: ...
@overload
def load(path: _Path, *, vectors: _Path | None = None) -> Answerer: ...
def load(path: _Path | None = None, *, vectors: _Path | None = None) -> Answerer:
    """Returns a trained model, ready to answer.

    Args:
        path: A run folder of either kind. Without it, the reader that ships with the package.
        vectors: A folder with the shipped reader's word vectors, in place of the model hub.

    Raises:
        ValueError: The folder is missing, half-written or of a newer format, or the shipped
            reader's word vectors cannot be had.
    """
    if path is None:
        backend.start()
        from qa_models.squad.shipped import open_shipped

        return open_shipped(None if vectors is None else os.fspath(vectors))

    if vectors is not None:
        raise InputError("vectors is for the shipped reader alone: a run folder holds its own.")
    run = runs.read_run(os.fspath(path))  # A bad folder is named before the slow import.
    if run.dataset not in ("babi", "squad"):
        raise InputError(f"{path} holds a kind of model that this release lacks: {run.dataset!r}.")
    backend.start()
    model = importlib.import_module(f"qa_models.{run.dataset}.answering").open_run(run.folder)
    model.source = run.source
    if run.source == "sample":
        _logger.warning("%s", SAMPLE_NOTE)
    return model
