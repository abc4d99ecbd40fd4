"""The graph of a MiniLM that reads one text, for sentence embeddings."""

import numpy as np

from qa_models.squad.runtime.onnx_layers.builder import Graph
from qa_models.squad.runtime.onnx_layers.functions import Mask
from qa_models.squad.runtime.onnx_layers.mini_lm import mini_lm
from qa_models.storage import orders
from qa_models.storage.weights import Weights


def embedder(weights: Weights, heads: int) -> bytes:
    """Returns the content of an `.onnx` file that maps the pieces' vectors to their "states"."""
    graph, shape = Graph(), ("batch", "pieces", weights.own(orders.MINI_LM).positions.shape[1])
    pieces = graph.input("pieces", np.float32, shape)
    mask = graph.input("piece_mask", bool, shape[:2])
    segments = graph.Not(mask).cast(np.int32)  # All of the text is in the first.
    states = mini_lm(weights, pieces, segments, Mask.of(mask), heads, int8=True)
    return graph.finish({"states": (states, shape)})
