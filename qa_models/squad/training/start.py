"""Training a reader. Importing this does not import TensorFlow."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from qa_models import backend
from qa_models.errors import InputError
from qa_models.squad.config import SquadConfig

if TYPE_CHECKING:
    import keras

    from qa_models.squad.training.job import SquadJob


def prepare(config: SquadConfig) -> SquadJob:
    """Reads a config's questions, for training with Keras's own `fit`.

    The result's `network()` is a new network, `dataset(split)` is a `tf.data.Dataset`, and
    `save(network, folder)` writes a run folder.
    """
    if not isinstance(config, SquadConfig):
        raise InputError(f"config must be a SquadConfig, not {type(config).__name__}.")
    backend.start()
    from qa_models.squad.training.careful_job import CarefulJob
    from qa_models.squad.training.job import SquadJob, find_start

    config, start = find_start(config)
    return (CarefulJob if config.reread else SquadJob)(config, start)


def train(
    config: SquadConfig,
    run_dir: str | Path | None = None,
    network: type[keras.Model] | None = None,
) -> dict[str, Any]:
    """Trains a reader, or resumes its run, and returns what `metrics.json` holds.

    Args:
        config: A preset, or `dataclasses.replace` of one.
        run_dir: Where the run is kept. By default, a folder under `runs/` named after it.
        network: A registered subclass of `MatchLSTMReader` or of `Rereader`, to train in its place.

    Raises:
        ValueError: The data, the word vectors or the run to start from are missing or malformed,
            or `run_dir` holds another run.
    """
    backend.start()
    from qa_models.training import devices, run

    devices.find()  # Workers must meet before any TensorFlow op runs, such as those of TFDS.
    return run.run(prepare(config), run_dir, network)
