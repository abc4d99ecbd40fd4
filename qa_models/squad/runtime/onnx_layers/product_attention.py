"""The graph of `layers.ProductAttention`."""

from qa_models.squad.runtime.onnx_layers.builder import Value
from qa_models.squad.runtime.onnx_layers.functions import Mask, join, masked_softmax
from qa_models.storage.weights import Weights


def product_attention(weights: Weights, context: Value, question: Value, mask: Mask) -> Value:
    """Returns the context, marked with how it agrees with the question."""
    w, u, b = weights.own
    attended = masked_softmax(context @ (question @ w).transpose(0, 2, 1), mask) @ question
    return context + context.graph.Relu(join(attended, context * attended) @ u + b)
