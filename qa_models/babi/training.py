"""Training a bAbI model. Importing this does not import TensorFlow."""

from pathlib import Path
from typing import Any

from qa_models.babi.config import BabiConfig
from qa_models.errors import InputError


def train(config: BabiConfig, run_dir: str | Path | None = None) -> dict[str, Any]:
    """Trains a model, or resumes its run, and returns what `metrics.json` holds.

    Args:
        config: A preset, or `dataclasses.replace` of one.
        run_dir: Where the run is kept. By default, a folder under `runs/` named after it.

    Raises:
        ValueError: The data or the run to start from is missing or malformed, or `run_dir` holds
            another run.
    """
    if not isinstance(config, BabiConfig):
        raise InputError(f"config must be a BabiConfig, not {type(config).__name__}.")
    from qa_models import backend

    backend.start()
    from qa_models.babi.job import make_job
    from qa_models.training import devices, loop

    devices.find()  # Workers must meet before any TensorFlow op runs, such as those of TFDS.
    return loop.run(*make_job(config), run_dir)
