"""The graph of `layers.ParallelMatch`."""

from qa_models.squad.runtime.onnx_layers.bi_lstm import bi_lstm
from qa_models.squad.runtime.onnx_layers.builder import Value
from qa_models.squad.runtime.onnx_layers.functions import Mask, join, masked_softmax
from qa_models.storage import orders
from qa_models.storage.weights import Weights


def parallel_match(
    weights: Weights, context: Value, question: Value, context_mask: Mask, question_mask: Mask
) -> tuple[Value, Value]:
    """Returns `Hr` and `alpha`."""
    own = weights.own(orders.PARALLEL_MATCH)
    keys = question @ (own.wq / own.wq.shape[1] ** 0.5)
    alpha = masked_softmax(context @ own.wp @ keys.transpose(0, 2, 1), question_mask)
    attended = alpha @ question
    x = context + context.graph.Relu(join(context, attended, context * attended) @ own.u + own.b)
    states = x * context_mask.ones + bi_lstm(weights["lstm"], x, context_mask)
    return states, alpha * context_mask.ones
