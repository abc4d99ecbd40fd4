"""Encoder-decoders for the bAbI tasks. Importing this does not import TensorFlow.

>>> from qa_models import babi
>>> babi.train(babi.PRESETS["optimal"], "runs/optimal")  # doctest: +SKIP
"""

import importlib
from typing import TYPE_CHECKING, Any

from qa_models.babi.config import DEFAULT_PRESET, PRESETS, BabiConfig
from qa_models.babi.training.start import prepare, train

if TYPE_CHECKING:
    from qa_models.babi import layers
    from qa_models.babi.model import EncoderDecoder

__all__ = [
    "DEFAULT_PRESET",
    "PRESETS",
    "BabiConfig",
    "EncoderDecoder",
    "layers",
    "prepare",
    "train",
]


def __getattr__(name: str) -> Any:
    """Imports the parts that need TensorFlow when they are first asked for."""
    if name == "layers":
        return importlib.import_module("qa_models.babi.layers")
    if name == "EncoderDecoder":
        return importlib.import_module("qa_models.babi.model").EncoderDecoder
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
