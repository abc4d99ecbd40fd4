"""Starts TensorFlow, and says so if it misses a GPU."""

import contextlib
import functools
import importlib.util
import logging
import os
import shutil
import sys
from collections.abc import Callable

from qa_models.errors import InputError

_logger = logging.getLogger(__name__)

# The context that TensorFlow is imported in, whenever that turns out to be needed. The command
# line hides the import's noise with it. A library has no business redirecting standard error.
around_import: Callable[[], contextlib.AbstractContextManager[object]] = contextlib.nullcontext


@functools.cache
def start() -> None:
    """Imports TensorFlow. Call it before anything else imports TensorFlow or Keras."""
    if (backend := os.environ.setdefault("KERAS_BACKEND", "tensorflow")) != "tensorflow":
        raise InputError(f"KERAS_BACKEND is {backend!r}. Set it to tensorflow, or unset it.")
    if importlib.util.find_spec("tensorflow") is None:
        raise InputError(
            "Training, bAbI models and Keras need TensorFlow, which an install for answering "
            "leaves out. Run `pip install .` in the project's folder."
        )
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")  # Errors still show.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    with around_import():
        import tensorflow as tf

        gpus = tf.config.list_physical_devices("GPU")
    tf.get_logger().setLevel(logging.WARNING)
    if not gpus and _gpu_expected():
        remedy = (
            "On Windows it uses a GPU only under WSL2."
            if sys.platform == "win32"
            else "Install CUDA's libraries with `pip install 'tensorflow[and-cuda]'`. With "
            "TF_CPP_MIN_LOG_LEVEL=0, TensorFlow says what it could not load."
        )
        _logger.warning(
            "THIS MACHINE HAS AN NVIDIA DRIVER, BUT TENSORFLOW SEES NO GPU, so everything will run "
            "on the CPU. %s Set CUDA_VISIBLE_DEVICES=-1 to choose the CPU.",
            remedy,
        )


def _gpu_expected() -> bool:
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    return shutil.which("nvidia-smi") is not None and not hidden
