"""The graph of `careful`'s `Rereader`."""

import numpy as np

from qa_models.squad.runtime.onnx_layers.answer_pointer import answer_pointer
from qa_models.squad.runtime.onnx_layers.builder import Graph
from qa_models.squad.runtime.onnx_layers.functions import Mask, dense
from qa_models.squad.runtime.onnx_layers.mini_lm import mini_lm
from qa_models.squad.text.features import FEATURES
from qa_models.storage import orders
from qa_models.storage.weights import Weights


def rereader(weights: Weights, heads: int, int8: bool = True) -> bytes:
    """Returns the content of an `.onnx` file with the network's inputs, and "logits"."""
    graph, own = Graph(), weights.own(orders.REREADER)
    width, by_piece, by_word = len(own.centre), ("batch", "pieces"), ("batch", "context")
    pieces = graph.input("pieces", np.float32, (*by_piece, width))
    ids = graph.input("piece_ids", np.int32, by_piece)
    features = graph.input("piece_features", np.float32, (*by_piece, FEATURES))
    segments = graph.input("segments", np.int32, by_piece)
    piece_mask = Mask.of(graph.input("piece_mask", bool, by_piece))
    first, last = (
        graph.input(f"{end}_pieces", np.int32, by_word).cast(np.int64).expand(2)
        for end in ("first", "last")
    )
    context_mask = Mask.of(graph.input("context_mask", bool, by_word))

    pieces = pieces * graph.Gather(own.lengths / width**0.5, ids).expand(2)
    pieces += own.centre + features @ own.marks
    states = mini_lm(weights["encoder"], pieces, segments, piece_mask, heads, int8)
    words = graph.GatherND(states, first, batch_dims=1) + graph.GatherND(states, last, batch_dims=1)
    whole = graph.Gather(states, 0, axis=1)
    state = graph.Tanh(dense(whole, weights["first_state"]))
    logits = answer_pointer(weights["answer_pointer"], words * 0.5, context_mask, state)
    logits += dense(graph.Tanh(dense(whole, weights["head"])), weights["head_score"]).expand(2)
    logits = graph.Pad(logits, [0, 0, 0, 0, 0, 1])
    return graph.finish({"logits": (logits, ("batch", 2, "classes"))})
