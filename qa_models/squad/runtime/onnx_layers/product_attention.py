"""The graph of `layers.ProductAttention`."""

from qa_models.squad.runtime.onnx_layers.builder import Value
from qa_models.squad.runtime.onnx_layers.functions import Mask, join, masked_softmax
from qa_models.storage import orders
from qa_models.storage.weights import Weights


def product_attention(weights: Weights, context: Value, question: Value, mask: Mask) -> Value:
    """Returns the context, marked with how it agrees with the question."""
    own = weights.own(orders.PRODUCT_ATTENTION)
    attended = masked_softmax(context @ (question @ own.w).transpose(0, 2, 1), mask) @ question
    return context + context.graph.Relu(join(attended, context * attended) @ own.u + own.b)
