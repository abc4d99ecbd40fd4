"""Gives the ONNX graph of a stored network."""

import contextlib
import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from qa_models import atomic
from qa_models.errors import InputError
from qa_models.inputs.hub import hub_file
from qa_models.paths import cache_folder
from qa_models.squad.config import SquadConfig
from qa_models.storage import networks, runs, shipped, weights

Graph = bytes | Path  # The content of an `.onnx` file, or the file.

_SOURCES = Path(__file__).with_name("onnx_layers")
_KEPT = 3  # A model's earlier graphs, which another installed release may still use.


def graph_of(file: Path, vector_size: int) -> Graph | None:
    """Returns a reader's graph, or None if its network is of a user's own class."""
    if file.suffix == ".onnx":
        return file
    if shipped.FOLDER in file.parents:
        return _cached(file.parent.name, file, lambda: build(file, vector_size) or b"")
    return build(file, vector_size)


def build(file: Path, vector_size: int, int8: bool = True) -> bytes | None:
    """Builds a reader's graph from its stored weights. `int8` is for the rereader alone."""
    from qa_models.squad.runtime.onnx_layers.reader import reader
    from qa_models.squad.runtime.onnx_layers.rereader import rereader

    with networks.reading(file):
        match weights.read_record(file):
            case {"registered_name": "qa_models>MatchLSTMReader", "config": stored}:
                width = stored["vector_size"]
                graph = reader(weights.read_weights(file), SquadConfig(**stored["config"]), width)
            case {"registered_name": "qa_models>Rereader", "config": stored}:
                width = stored["table_shape"][1]
                graph = rereader(weights.read_weights(file), stored["sizes"]["heads"], int8)
            case _:
                return None
    if width != vector_size:
        raise InputError(
            f"The word vectors in {file.parent} have width {vector_size}, but its network takes "
            f"{width}."
        )
    return graph


def embedder_graph(model: str) -> Graph:
    """Returns the graph of a published encoder, on the hub or in a folder."""

    def build_embedder() -> bytes:
        from qa_models.encoders.pretrained import read_encoder
        from qa_models.squad.runtime.onnx_layers.embedder import embedder

        encoder = read_encoder(model)
        return embedder(encoder.weights["encoder"], encoder.sizes["heads"])

    return _cached("embedder", hub_file(model, "model.safetensors"), build_embedder)


def _cached(name: str, weights_file: Path, make: Callable[[], bytes]) -> Graph:
    """Keeps a public model's graph, since building it takes longer than all the rest of a start.

    A user's own weights are never copied out of their folder.
    """
    key = hashlib.sha256(runs.checksum(weights_file).encode())
    for source in sorted(_SOURCES.glob("*.py")):
        key.update(source.read_bytes())
    folder, stem = cache_folder() / "graphs", f"{name}-{key.hexdigest()[:16]}"
    with contextlib.suppress(OSError):
        for kept in folder.glob(f"{stem}-*.onnx"):
            if kept.stem.endswith(runs.checksum(kept)):
                return kept
    graph = make()
    with contextlib.suppress(OSError), atomic.adding_to(folder) as staging:  # It may be read-only.
        for old in sorted(folder.glob(f"{name}-*.onnx"), key=os.path.getmtime)[:-_KEPT]:
            old.unlink()
        new = staging / stem
        new.write_bytes(graph)
        new.rename(new.with_name(f"{stem}-{runs.checksum(new)}.onnx"))
    return graph
