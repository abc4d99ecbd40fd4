"""The graph of `layers.AnswerPointer`."""

from qa_models.squad.runtime.onnx_layers.builder import Value
from qa_models.squad.runtime.onnx_layers.functions import Mask, lstm_step, zeros
from qa_models.storage.weights import Weights


def answer_pointer(weights: Weights, matched: Value, mask: Mask, state: Value | None) -> Value:
    """Returns the logits of the answer's first and last token: (batch, 2, context)."""
    graph, own = matched.graph, weights.own
    steps = len(own) // 4
    kernel, recurrent_kernel, bias = weights["lstm"].own

    def point(k: int, ha: Value) -> Value:
        big_v, wa, ba, v = own[k::steps]
        f = graph.Tanh(matched @ big_v + (ha @ wa + ba).expand(1))
        return (f @ v).expand(1) + mask.penalty  # (batch, 1, context)

    zero = zeros(matched, len(recurrent_kernel))
    state = state or zero
    start = point(0, state)
    attended = (graph.Softmax(start, axis=-1) @ matched).reshape(0, -1)
    state, _ = lstm_step(attended @ kernel + state @ recurrent_kernel + bias, zero)
    return graph.Concat(start, point(steps - 1, state), axis=1)
