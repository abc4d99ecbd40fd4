"""Training a bAbI model. Importing this does not import TensorFlow."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from qa_models import backend
from qa_models.babi.config import BabiConfig
from qa_models.errors import InputError

if TYPE_CHECKING:
    from qa_models.babi.model import EncoderDecoder
    from qa_models.babi.training.job import BabiJob


def prepare(config: BabiConfig) -> BabiJob:
    """Reads a config's stories, for training with Keras's own `fit`.

    The result's `network()` is a new network, `dataset(split)` is a `tf.data.Dataset`, and
    `save(network, folder)` writes a run folder.
    """
    if not isinstance(config, BabiConfig):
        raise InputError(f"config must be a BabiConfig, not {type(config).__name__}.")
    backend.start()
    from qa_models.babi.training.job import BabiJob

    return BabiJob(config)


def train(
    config: BabiConfig,
    run_dir: str | Path | None = None,
    network: type[EncoderDecoder] | None = None,
) -> dict[str, Any]:
    """Trains a model, or resumes its run, and returns what `metrics.json` holds.

    Args:
        config: A preset, or `dataclasses.replace` of one.
        run_dir: Where the run is kept. By default, a folder under `runs/` named after it.
        network: A registered subclass of `EncoderDecoder`, to train in its place.

    Raises:
        ValueError: The data or the run to start from is missing or malformed, or `run_dir` holds
            another run.
    """
    backend.start()
    from qa_models.training import devices, run

    devices.find()  # Workers must meet before any TensorFlow op runs, such as those of TFDS.
    return run.run(prepare(config), run_dir, network)
