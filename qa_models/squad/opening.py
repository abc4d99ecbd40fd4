"""Opens a stored reader on the runtime that suits it."""

from pathlib import Path

from qa_models.encoders.vectors import WordVectors, load_vectors, open_vectors
from qa_models.errors import InputError
from qa_models.squad.answering.reader import SpanReader
from qa_models.squad.answering.scoring import Calibration
from qa_models.squad.answering.small_reader import Reader
from qa_models.squad.careful.reader import SKIMMER, SKIMMER_CALIBRATION, CarefulReader
from qa_models.squad.config import SquadConfig
from qa_models.squad.runtime import graph_cache
from qa_models.squad.runtime.runner import Runtime
from qa_models.storage import runs, shipped


def open_reader(
    run: runs.SavedRun, runtime: str = "auto", vectors: str | None = None
) -> SpanReader:
    """Opens a run folder, an ONNX export or a model that ships.

    Args:
        run: What the folder says of itself.
        runtime: "onnx", "keras", or "auto": ONNX Runtime unless the network is a user's own class.
        vectors: For a model that ships, a copy of the hub's model to use in its place.
    """
    table, config = open_run_vectors(run, vectors), run.settings(SquadConfig)
    calibration = Calibration.load(run.folder)
    if not config.reread:
        return Reader(open_runtime(run.model, runtime, table), table, config, calibration, run)
    rereader = open_runtime(run.model, runtime, table)
    skimmer = open_skimmer(run, runtime, table)
    return CarefulReader(rereader, table, config, calibration, skimmer, run)


def open_run_vectors(run: runs.SavedRun, name: str | None = None) -> WordVectors:
    """Opens the word vectors that a run's network learnt to read."""
    if not shipped.ships(run):
        return load_vectors(run.folder)
    name = name or shipped.VECTORS
    table, expected = open_vectors(name, None), run.hashes["vectors"]
    if table.fingerprint != expected:
        raise InputError(
            f"The shipped reader needs the word vectors of {shipped.VECTORS} (hash "
            f"{expected[:12]}), but {name} has others (width {table.width}, hash "
            f"{table.fingerprint[:12]}). Put that model's model.safetensors and tokenizer.json in "
            "a folder, and name it as the vectors."
        )
    return table


def open_skimmer(run: runs.SavedRun, runtime: str, vectors: WordVectors) -> Reader:
    """Opens a small reader's run as a skimmer, or the skimmer of a run that rereads."""
    config = run.settings(SquadConfig)
    if config.reread and shipped.ships(run):
        return open_skimmer(shipped.read(shipped.SMALL), runtime, vectors)
    if config.reread:
        file = run.folder / f"{SKIMMER}{'.onnx' if run.model.suffix == '.onnx' else '.keras'}"
        calibration = Calibration.load(run.folder, SKIMMER_CALIBRATION)
    elif config.no_answer and not config.cut_context:
        file, calibration = run.model, Calibration.load(run.folder)
    else:
        raise InputError(
            f"The reader in {run.folder} cannot skim. A skimmer reads the whole passage and can "
            "say that there is no answer, as the presets fast and best do."
        )
    settings = SquadConfig(
        preset=SKIMMER, no_answer=True, max_answer_tokens=config.max_answer_tokens
    )
    return Reader(open_runtime(file, runtime, vectors), vectors, settings, calibration)


def open_runtime(file: Path, runtime: str, vectors: WordVectors) -> Runtime:
    """Returns what runs the network in a file."""
    graph = None if runtime == "keras" else graph_cache.graph_of(file, vectors.width)
    if graph is None and runtime == "onnx":
        raise InputError(f"{file} holds a network of your own class, which only Keras can run.")
    opened = Runtime(file, graph)
    if graph is None:
        _ = opened.network  # So that any fault shows now, and not at the first question.
    return opened
