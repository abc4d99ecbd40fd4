"""Attention that settles on the latest match."""

from typing import Any

import keras
from keras import KerasTensor as Tensor
from keras import ops

_MASKED = 1e4  # Enough to leave no weight, and still finite in float16.


@keras.saving.register_keras_serializable(package="qa_models")
class RecencyAttention(keras.layers.Layer):
    """Lets each decoder step look back through the encoder's states, from the last to the first.

    Each state takes a share of the weight that the later ones have left:

        p[t, j] = sigmoid(Q h[t] . e[j] / sqrt(units) + b)
        a[t, j] = p[t, j] * product over k > j of (1 - p[t, k])
        o[t]    = tanh(O [h[t]; sum over j of a[t, j] e[j]] + bo)

    A softmax would have to learn "later wins" for each distance, and only up to the length of the
    training stories.

    These equations have two weaknesses, which `normalize` mends. Early in training the states are
    only noise to the decoder, so it learns to shut every gate, and then no gradient is left to open
    them. And a gate is never quite shut, so many later states drain the weight of a match. With `n`
    real states:

        p[t, j] = sigmoid(max(1, log10 n) (Q h[t] . e[j] / sqrt(units) + b))
        a[t]   <- a[t] / sum over j of a[t, j]

    Args:
        advancing: Whether step `t` passes over the last `t` states, and so begins its look one
            place further back than the step before. It keeps the decoder's place when reversing:
            stories repeat their words too much for content alone to do that.
        normalize: Whether to use the second pair of equations.

    Call arguments:
        queries: The decoder's states `h`, `(batch, steps, units)`.
        states: The encoder's states `e`, `(batch, story, units)`.
        real: Their mask, `(batch, story)`. Padding gets no weight.
        first_step: How many steps the decoder took before these.

    Returns:
        `o`, `(batch, steps, units)`, and `a`, `(batch, steps, story)`, which sums to at most 1.

    Example:
        >>> real = np.ones((2, 7), bool)
        >>> outputs, weights = RecencyAttention()(np.ones((2, 3, 8)), np.ones((2, 7, 8)), real)
    """

    def __init__(self, advancing: bool = False, normalize: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.advancing = advancing
        self.normalize = normalize

    def build(self, queries_shape: Any) -> None:
        units = queries_shape[-1]
        self.Q = self.add_weight((units, units), "glorot_uniform", name="Q")
        # A low start spreads the first weights over the story, so that all of it gets a gradient.
        start = keras.initializers.Constant(0.0 if self.advancing else -2.0)
        self.b = self.add_weight((), start, name="b")
        self.O = self.add_weight((2 * units, units), "glorot_uniform", name="O")
        self.bo = self.add_weight((units,), "zeros", name="bo")

    def call(
        self, queries: Tensor, states: Tensor, real: Tensor, first_step: Tensor | int = 0
    ) -> tuple[Tensor, Tensor]:
        keep = ops.cast(real, states.dtype)[:, None, :]  # (batch, 1, story)
        if self.advancing:
            step = ops.cast(first_step + ops.arange(ops.shape(queries)[1]), keep.dtype)
            keep *= ops.cast(_sum_after(keep) >= step[:, None], keep.dtype)  # (batch, steps, story)
        q = ops.tensordot(queries, self.Q, 1) * self.Q.shape[0] ** -0.5
        scores = ops.einsum("btu,bsu->bts", q, states) + self.b  # (batch, steps, story)
        if self.normalize:
            count = ops.sum(ops.cast(real, "float32"), axis=1)[:, None, None]
            scores *= ops.cast(ops.log10(ops.maximum(count, 10)), scores.dtype)
        passed_over = _sum_after(keep * ops.log_sigmoid(-scores))
        log_weights = ops.log_sigmoid(scores) + passed_over
        if self.normalize:
            weights = keep * ops.softmax(log_weights - _MASKED * (1 - keep))
        else:
            weights = keep * ops.exp(log_weights)
        both = ops.concatenate([queries, weights @ states], axis=-1)  # (batch, steps, 2 * units)
        return ops.tanh(ops.tensordot(both, self.O, 1) + self.bo), weights

    def compute_output_shape(self, queries_shape: Any, states_shape: Any) -> Any:
        return tuple(queries_shape), (*queries_shape[:2], states_shape[1])

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"advancing": self.advancing, "normalize": self.normalize}


def _sum_after(values: Tensor) -> Tensor:
    """Returns, for each place on the last of three axes, the sum over the later places."""
    later = ops.pad(values[:, :, 1:], [(0, 0), (0, 0), (0, 1)])
    return ops.flip(ops.cumsum(ops.flip(later, 2), 2), 2)
