"""Readers that find an answer in a passage. Importing this does not import TensorFlow.

>>> from qa_models import squad
>>> squad.train(squad.PRESETS["fast"], "runs/fast")  # doctest: +SKIP
"""

import importlib
from typing import TYPE_CHECKING, Any

from qa_models.squad.config import DEFAULT_PRESET, PRESETS, SquadConfig
from qa_models.squad.training.start import prepare, train

if TYPE_CHECKING:
    from qa_models.squad import layers
    from qa_models.squad.model import MatchLSTMReader
    from qa_models.squad.rereader import Rereader

__all__ = [
    "DEFAULT_PRESET",
    "PRESETS",
    "MatchLSTMReader",
    "Rereader",
    "SquadConfig",
    "layers",
    "prepare",
    "train",
]


def __getattr__(name: str) -> Any:
    """Imports the parts that need TensorFlow when they are first asked for."""
    if name == "layers":
        return importlib.import_module("qa_models.squad.layers")
    if name == "MatchLSTMReader":
        return importlib.import_module("qa_models.squad.model").MatchLSTMReader
    if name == "Rereader":
        return importlib.import_module("qa_models.squad.rereader").Rereader
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
