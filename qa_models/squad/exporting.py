"""Writes a reader as an ONNX graph or a SavedModel, with all that it needs beside it."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from qa_models import backend
from qa_models.answerer import Pair
from qa_models.errors import InputError
from qa_models.squad.answering.reader import MODEL, SpanReader, save_assets
from qa_models.squad.answering.reading import normalise
from qa_models.squad.careful.reader import SKIMMER, SKIMMER_CALIBRATION, CarefulReader
from qa_models.squad.runtime import graph_cache
from qa_models.squad.runtime.runner import Runtime
from qa_models.squad.text import encoding
from qa_models.squad.text.encoding import Arrays
from qa_models.squad.text.passages import PreparedPassage
from qa_models.storage import runs, writing

FORMATS = "onnx", "saved_model"

_PAIRS = (
    ("Who keeps the bees?", "The library opened in 1911. Its bees are kept by Ines Varga."),
    ("When did the old harbour's lighthouse first shine?", "It first shone in May 1874."),
    ("Where?", "At the north gate, " + "past the mill and the long wall, " * 6 + "by the oak."),
)
# The most by which a token's probability may differ from Keras's.
_TOLERANCE, _INT8_TOLERANCE = 1e-3, 0.2


def export(reader: SpanReader, kind: str, folder: str | Path) -> None:
    """Writes the export into a new or empty folder, once it has given Keras's results."""
    assert reader.run is not None
    backend.start()  # For the comparison.
    write = _write_onnx if kind == "onnx" else _write_saved_model

    def fill(target: Path) -> None:
        save_assets(target, reader.vectors, reader.calibration, reader.run)
        write(reader, target / MODEL)
        if isinstance(reader, CarefulReader):
            write(reader.skimmer, target / SKIMMER)
            reader.skimmer.calibration.save(target, SKIMMER_CALIBRATION)
        shutil.copyfile(Path(__file__).with_name("export.md"), target / "README.md")

    writing.write_run(folder, reader.run, fill, runs.read_metrics(reader.run.folder))


def _write_onnx(reader: SpanReader, stem: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        file = reader.runtime.save(Path(scratch, MODEL))
        exact, graph = (
            graph_cache.build(file, reader.vectors.width, int8) for int8 in (False, True)
        )
    if graph is None:
        raise InputError("A network of your own class has no ONNX form. Use saved_model.")
    _compare(Runtime(None, exact), reader, _TOLERANCE)
    if graph != exact:
        _compare(Runtime(None, graph), reader, _INT8_TOLERANCE)
    stem.with_suffix(".onnx").write_bytes(graph)


def _write_saved_model(reader: SpanReader, stem: Path) -> None:
    network = reader.network
    import tensorflow as tf

    from qa_models.squad.runtime.keras_forward import trace

    # The model goes at the top, where plain `tf.saved_model.load(folder)` looks for it.
    folder = stem if stem.name == SKIMMER else stem.parent
    module = tf.Module()
    module.weights = [variable.value for variable in network.variables]
    signature = trace(network, _inputs(reader, _PAIRS), views=False)
    tf.saved_model.save(module, str(folder), signatures=signature)
    loaded = tf.saved_model.load(str(folder))

    def call(inputs: Arrays) -> Arrays:
        return {"logits": loaded.signatures["serving_default"](**inputs)["logits"].numpy()}

    _compare(call, reader, _TOLERANCE)


def _compare(exported: Callable[[Arrays], Arrays], reader: SpanReader, tolerance: float) -> None:
    """Holds the export to Keras on batches of two sizes and of several lengths."""
    in_keras = Runtime.of(reader.network)
    for pairs in _PAIRS[:1], _PAIRS:
        inputs = _inputs(reader, pairs)
        for ours, right in zip(exported(inputs)["logits"], in_keras(inputs)["logits"], strict=True):
            if not np.allclose(normalise(ours)[0], normalise(right)[0], rtol=0, atol=tolerance):
                raise InputError("The export does not give Keras's results, so it was not kept.")


def _inputs(reader: SpanReader, pairs: Sequence[Pair]) -> Arrays:
    return reader.to_inputs(
        [
            encoding.pair(PreparedPassage(context).text, encoding.read_question(q))
            for q, context in pairs
        ]
    )
