"""The graph of `layers.SelfAttention`."""

from qa_models.squad.runtime.onnx_layers.builder import Value
from qa_models.squad.runtime.onnx_layers.functions import Mask, join, masked_softmax
from qa_models.storage import orders
from qa_models.storage.weights import Weights


def self_attention(weights: Weights, context: Value, mask: Mask) -> Value:
    """Returns the context, marked with how each token compares with the others."""
    own = weights.own(orders.SELF_ATTENTION)
    scores = context @ (own.wq / own.wq.shape[1] ** 0.5) @ (context @ own.wk).transpose(0, 2, 1)
    attended = masked_softmax(scores, mask) @ context
    return context + context.graph.Relu(join(attended, context * attended) @ own.u + own.b)
