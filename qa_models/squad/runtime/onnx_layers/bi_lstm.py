"""The graph of `layers.BiLSTM`."""

from qa_models.squad.runtime.onnx_layers.builder import Value
from qa_models.squad.runtime.onnx_layers.functions import Mask, lstm
from qa_models.storage.weights import Weights


def bi_lstm(weights: Weights, sequence: Value, mask: Mask) -> Value:
    """Returns both directions' states, side by side."""
    return lstm(sequence, mask, weights["forward"], weights["backward"])
