"""The graph of `layers.MiniLM`."""

from qa_models.squad.runtime.onnx_layers.builder import Value
from qa_models.squad.runtime.onnx_layers.functions import Mask
from qa_models.squad.runtime.onnx_layers.transformer_block import norm, transformer_block
from qa_models.storage import orders
from qa_models.storage.weights import Weights


def mini_lm(
    weights: Weights, pieces: Value, segments: Value, mask: Mask, heads: int, int8: bool
) -> Value:
    """Returns each piece's last state."""
    graph, own = pieces.graph, weights.own(orders.MINI_LM)
    places = graph.Slice(own.positions, [0], graph.Shape(pieces, start=1, end=2))
    sequence = norm(pieces + graph.Gather(own.segments, segments) + places, weights["norm"])
    for block in weights["blocks"].all("transformer_block"):
        sequence = transformer_block(block, sequence, mask, heads, int8)
    return sequence
