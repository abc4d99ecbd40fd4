"""Starts TensorFlow without its noise."""

import contextlib
import functools
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from typing import IO

from qa_models.errors import InputError

_logger = logging.getLogger(__name__)


@functools.cache
def start() -> None:
    """Imports TensorFlow. Call it before anything else imports TensorFlow or Keras."""
    if (backend := os.environ.setdefault("KERAS_BACKEND", "tensorflow")) != "tensorflow":
        raise InputError(f"KERAS_BACKEND is {backend!r}. Set it to tensorflow, or unset it.")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")  # Errors still show.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    with tempfile.TemporaryFile("w+", errors="replace") as noise:
        try:
            with _stderr_into(noise):
                import tensorflow as tf

                gpus = tf.config.list_physical_devices("GPU")
        except Exception:
            sys.stderr.write(noise.read())
            raise
        tf.get_logger().setLevel(logging.WARNING)
        if not gpus and _gpu_expected():
            _logger.warning(
                "%sWARNING: THIS MACHINE HAS AN NVIDIA DRIVER, BUT TENSORFLOW SEES NO GPU, so "
                "everything will run on the CPU. Install CUDA's libraries with `pip install "
                "'tensorflow[and-cuda]'`, or set CUDA_VISIBLE_DEVICES=-1 to choose the CPU.",
                noise.read(),
            )


def _gpu_expected() -> bool:
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    return shutil.which("nvidia-smi") is not None and not hidden


@contextlib.contextmanager
def _stderr_into(file: IO[str]) -> Iterator[None]:
    """Redirects the descriptor, which C++ writes to, and then rewinds the file."""
    sys.stderr.flush()
    original = os.dup(2)
    os.dup2(file.fileno(), 2)
    try:
        yield
    finally:
        sys.stderr.flush()
        os.dup2(original, 2)
        os.close(original)
        file.seek(0)
