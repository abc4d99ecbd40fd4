"""Opens a trained model of either kind."""

from __future__ import annotations

import logging
import os
from typing import TYPE_CHECKING, Literal, overload

from qa_models import backend
from qa_models.answerer import SAMPLE_NOTE, Answerer
from qa_models.errors import InputError

if TYPE_CHECKING:
    from qa_models.squad.answering.reader import SpanReader

RUNTIMES = "auto", "onnx", "keras"

_logger = logging.getLogger(__name__)

_Path = str | os.PathLike[str]
_Runtime = Literal["auto", "onnx", "keras"]


@overload
def load(
    path: None = None, *, vectors: _Path | None = None, runtime: _Runtime = "auto"
) -> SpanReader: ...
@overload
def load(path: _Path, *, vectors: _Path | None = None, runtime: _Runtime = "auto") -> Answerer: ...
def load(
    path: _Path | None = None, *, vectors: _Path | None = None, runtime: _Runtime = "auto"
) -> Answerer:
    """Returns a trained model, ready to answer.

    Args:
        path: A run folder, an ONNX export, or the name of a model that ships with the package:
            "shipped", which is the small reader and the default, "careful", or "stories", which
            answers bAbI's twenty tasks. A run folder of one of those names wins.
        vectors: A folder with a shipped model's word vectors, in place of the model hub.
        runtime: What runs the network. "auto" is ONNX Runtime for a reader, and Keras for a bAbI
            model or a network of your own class. A GPU answers with "keras".

    Raises:
        ValueError: The folder is missing, half-written or of a newer format, or a shipped model's
            word vectors cannot be had.
    """
    from qa_models.squad import opening
    from qa_models.storage import shipped

    if runtime not in RUNTIMES:
        raise InputError(f"runtime must be one of {', '.join(RUNTIMES)}, not {runtime!r}.")
    run = shipped.read(shipped.SMALL) if path is None else shipped.find_run(os.fspath(path))
    if vectors is not None and not (shipped.ships(run) and run.dataset == "squad"):
        raise InputError("vectors is for a reader that ships: a run folder holds its own.")
    model: Answerer
    if run.dataset == "squad":
        model = opening.open_reader(run, runtime, None if vectors is None else os.fspath(vectors))
    elif run.dataset != "babi":
        raise InputError(f"{path} holds a kind of model that this release lacks: {run.dataset!r}.")
    elif runtime == "onnx":
        raise InputError("A bAbI model runs on Keras alone. Leave out runtime.")
    else:
        backend.start()
        from qa_models.babi.answering import answerer

        model = answerer.open_run(run)
    model.source = run.source
    if run.source == "sample":
        _logger.warning("%s", SAMPLE_NOTE)
    return model
