"""Training a bAbI model. Importing this does not import TensorFlow."""

import dataclasses
from pathlib import Path
from typing import Any

from qa_models._errors import InputError
from qa_models.babi.config import BabiConfig
from qa_models.training._runs import SavedRun, read_run


def train(config: BabiConfig, run_dir: str | Path | None = None) -> dict[str, Any]:
    """Trains a model, or resumes its run, and returns what `metrics.json` holds.

    Args:
        config: A preset, or `dataclasses.replace` of one.
        run_dir: Where the run is kept. By default, a folder under `runs/` named after it.

    Raises:
        ValueError: The data or the run to start from is missing or malformed, or `run_dir` holds
            another run.
    """
    # Imported here, so that reading the presets for `--help` stays quick.
    from qa_models.babi._sources import load_data
    from qa_models.inputs._sources import fingerprint
    from qa_models.inputs._vectors import open_vectors
    from qa_models.training import _tensorflow
    from qa_models.training._job import Job

    if not isinstance(config, BabiConfig):
        raise InputError(f"config must be a BabiConfig, not {type(config).__name__}.")
    start = vectors = None
    hashes = {}
    if config.init_from is not None:
        start = read_run(config.init_from)
        config = _shaped_like(config, start)
        hashes["init_from"] = start.weights_hash()

    _tensorflow.start()
    from qa_models.babi._task import prepare
    from qa_models.training import _devices
    from qa_models.training._loop import run

    _devices.find()  # A cluster has to be joined before TFDS runs an operation.
    data = load_data(config)
    hashes |= {split: fingerprint(data.examples(split)) for split in data.splits}
    if config.vectors != "random":
        vectors = open_vectors(config.vectors, config.embedding_size)
        hashes["vectors"] = vectors.fingerprint
    if "validation" not in data.splits:
        config = dataclasses.replace(config, keep_best=False, restarts=1)

    job = Job(
        dataset="babi",
        source=data.source,
        hashes=hashes,
        prepare=lambda: prepare(config, data, start, vectors),
    )
    return run(job, config, run_dir)


def _shaped_like(config: BabiConfig, start: SavedRun) -> BabiConfig:
    """Returns `config` with the network of the run that it starts from."""
    if start.dataset != "babi":
        raise InputError(f"{start.folder} holds a {start.dataset} model, not a bAbI one.")
    saved = start.settings(BabiConfig)
    if config.objective == "reverse" and saved.reads != "words":
        raise InputError(f"{start.folder} reads whole sentences, so it cannot learn to reverse.")
    return dataclasses.replace(config, **saved.network)
