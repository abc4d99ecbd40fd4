"""The graph of `layers.TransformerBlock`."""

import numpy as np

from qa_models.squad.runtime.onnx_layers.builder import Value
from qa_models.squad.runtime.onnx_layers.functions import Mask, dense
from qa_models.storage import orders
from qa_models.storage.weights import Weights, quantise

_NORM_EPSILON = 1e-12


def transformer_block(weights: Weights, x: Value, mask: Mask, heads: int, int8: bool) -> Value:
    """Returns the next states. With `int8`, the large products are of whole numbers."""
    graph, product = x.graph, _dense_in_int8 if int8 else dense
    size = len(weights["attention_output"].own(orders.DENSE).kernel) // heads
    together = product(x, weights["attention_input"])
    q, k, v = (
        part.reshape(0, 0, heads, size)
        for part in graph.Split(together, axis=-1, num_outputs=3, outputs=3)
    )
    scores = q.transpose(0, 2, 1, 3) @ k.transpose(0, 2, 3, 1) * size**-0.5
    attended = _softmax(scores, mask) @ v.transpose(0, 2, 1, 3)
    attended = attended.transpose(0, 2, 1, 3).reshape(0, 0, heads * size)
    y = norm(x + product(attended, weights["attention_output"]), weights["attention_norm"])
    inner = graph.Gelu(product(y, weights["inner"]))
    return norm(y + product(inner, weights["outer"]), weights["outer_norm"])


def norm(x: Value, weights: Weights) -> Value:
    """The graph of a `keras.layers.LayerNormalization`."""
    own = weights.own(orders.LAYER_NORM)
    return x.graph.LayerNormalization(x, own.gamma, own.beta, epsilon=_NORM_EPSILON)


def _softmax(scores: Value, mask: Mask) -> Value:
    """Adds the mask's penalty only if there is padding. A row that is read alone has none."""
    graph = scores.graph
    padded, full = graph.body(), graph.body()
    masked = padded.Add(scores, padded.Unsqueeze(mask.penalty, [1]))
    return graph.If(
        graph.ReduceMin(mask.penalty, keepdims=0).cast(bool),
        then_branch=padded.finish_body([padded.Softmax(masked, axis=-1)]),
        else_branch=full.finish_body([full.Softmax(scores, axis=-1)]),
    )


def _dense_in_int8(x: Value, weights: Weights) -> Value:
    """Each output has its own scale. The input has one for the whole batch, found as it runs."""
    own = weights.own(orders.DENSE)
    small, scales = quantise(own.kernel)
    rounded, scale, zero = x.graph.DynamicQuantizeLinear(x, outputs=3)
    whole = x.graph.MatMulInteger(rounded, small, zero)
    return whole.cast(np.float32) * (scale * scales) + own.bias
