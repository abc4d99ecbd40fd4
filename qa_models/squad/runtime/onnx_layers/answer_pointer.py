"""The graph of `layers.AnswerPointer`."""

from qa_models.squad.runtime.onnx_layers.builder import Value
from qa_models.squad.runtime.onnx_layers.functions import Mask, lstm_step, zeros
from qa_models.storage import orders
from qa_models.storage.weights import Weights


def answer_pointer(
    weights: Weights, matched: Value, mask: Mask, state: Value | None, shared: bool = False
) -> Value:
    """Returns the logits of the answer's first and last token: (batch, 2, context)."""
    graph, lstm = matched.graph, weights["lstm"].own(orders.LSTM_CELL)
    own = weights.own(orders.SHARED_POINTER if shared else orders.ANSWER_POINTER)

    def point(k: int, ha: Value) -> Value:
        big_v, wa, ba, v = (getattr(own, f"{name}{k}") for name in ("big_v", "wa", "ba", "v"))
        f = graph.Tanh(matched @ big_v + (ha @ wa + ba).expand(1))
        return graph.MatMul(v[None], f.transpose(0, 2, 1)) + mask.penalty  # (batch, 1, context)

    zero = zeros(matched, len(lstm.recurrent_kernel))
    state = state or zero
    start = point(0, state)
    attended = (graph.Softmax(start, axis=-1) @ matched).reshape(0, -1)
    state, _ = lstm_step(attended @ lstm.kernel + state @ lstm.recurrent_kernel + lstm.bias, zero)
    return graph.Concat(start, point(0 if shared else 1, state), axis=1)
