"""The Match-LSTM's loop under XLA, with a hand-written gradient.

Only what depends on the previous state is left in the loop. `G` is recomputed on the way back,
since keeping it takes batch x context x question x attention numbers.

XLA compiles once a shape. So the time axis is padded to a power of two, and the loop's length is a
value: a new context length costs neither a compilation nor a wasted step.
"""

from collections.abc import Callable

import tensorflow as tf
from tensorflow import Tensor
from tensorflow.compiler.tf2xla.python import xla


def match(
    context: Tensor,
    keys: Tensor,
    values: Tensor,
    penalty: Tensor,
    recurrent: Tensor,
    scorer: Tensor,
) -> tuple[Tensor, Tensor]:
    """Runs one direction.

    Args:
        context: `[Wp hc + bp; the LSTM's input from hc]`: (context, batch, attention + 4 units).
        keys: `Wq Hq`: (batch, question, attention).
        values: The LSTM's input from each column of `Hq`: (batch, question, 4 units).
        penalty: 0 for a question token and very negative for padding: (batch, question).
        recurrent: `[Wr; the LSTM's recurrent kernel]`: (units, attention + 4 units).
        scorer: `w`: (attention,).

    Returns:
        The states (context, batch, units), and the attention (context, batch, question), through
        which no gradient flows.
    """
    steps = tf.shape(context)[0]
    sizes = tf.constant([2**power for power in range(6, 31)])
    least = tf.maximum(steps, 512 // tf.shape(context)[1])  # One size serves every lone question.
    spare = tf.reduce_min(tf.where(sizes >= least, sizes, sizes[-1])) - steps

    def padded(x: Tensor) -> Tensor:
        return tf.pad(x, [[0, spare], [0, 0], [0, 0]])

    @tf.custom_gradient
    def loop(
        context: Tensor, keys: Tensor, values: Tensor, recurrent: Tensor, scorer: Tensor
    ) -> tuple[tuple[Tensor, Tensor], Callable[..., tuple[Tensor, ...]]]:
        states, *kept = _forward(steps, padded(context), keys, values, penalty, recurrent, scorer)
        states = tf.ensure_shape(states, (None, None, recurrent.shape[0]))[:steps]
        weights = tf.ensure_shape(kept[-1], (None, None, None))[:steps]

        def gradient(d_states: Tensor, _: Tensor) -> tuple[Tensor, ...]:
            d_context, d_keys, d_scorer = _backward(
                steps, padded(d_states), *kept, keys, values, recurrent, scorer
            )
            d_context = tf.ensure_shape(d_context[:steps], context.shape)
            d_values = tf.einsum("cbq,cbg->bqg", weights, d_context[:, :, scorer.shape[0] :])
            d_recurrent = tf.matmul(_rows(states[:-1]), _rows(d_context[1:]), transpose_a=True)
            d_keys.set_shape(keys.shape)
            d_scorer.set_shape(scorer.shape)
            return d_context, d_keys, d_values, d_recurrent, d_scorer

        return (states, weights), gradient

    return loop(context, keys, values, recurrent, tf.identity(scorer))  # A tensor, not a variable.


def _rows(x: Tensor) -> Tensor:
    return tf.reshape(x, (-1, tf.shape(x)[-1]))


def _put(array: Tensor, step: Tensor, value: Tensor) -> Tensor:
    return xla.dynamic_update_slice(array, value[None], tf.stack([step, 0, 0]))


def _sigmoid(x: Tensor) -> Tensor:
    return 0.5 + 0.5 * tf.tanh(0.5 * x)  # XLA's tanh is quicker than its sigmoid


def _join(*parts: Tensor) -> Tensor:
    """Concatenates. The barriers keep XLA from fusing arithmetic into it, which is slower."""
    return xla.optimization_barrier(tf.concat(xla.optimization_barrier(*parts), -1))[0]


def _zeros(like: Tensor, width: int | Tensor) -> Tensor:
    return tf.zeros((tf.shape(like)[0], tf.shape(like)[1], width), like.dtype)


@tf.function(jit_compile=True, autograph=False)
def _forward(
    steps: Tensor,
    context: Tensor,
    keys: Tensor,
    values: Tensor,
    penalty: Tensor,
    recurrent: Tensor,
    scorer: Tensor,
) -> list[Tensor]:
    """Returns each step's state, cell, query, gates before their nonlinearities, and attention."""
    units, size = recurrent.shape[0], scorer.shape[0]

    def step(t: Tensor, state: Tensor, cell: Tensor, kept: list[Tensor]) -> tuple[Tensor, ...]:
        mixed = tf.gather(context, t) + state @ recurrent
        query = mixed[:, :size]
        scores = tf.reduce_sum(tf.tanh(keys + query[:, None]) * scorer, -1)
        weights = tf.nn.softmax(scores + penalty)
        gates = mixed[:, size:] + (weights[:, None] @ values)[:, 0]
        i, f, g, o = tf.split(gates, 4, -1)
        new_cell = _sigmoid(f) * cell + _sigmoid(i) * tf.tanh(g)
        new_state = _sigmoid(o) * tf.tanh(new_cell)
        new = xla.optimization_barrier(new_state, cell, query, gates, weights)
        kept = [_put(array, t, value) for array, value in zip(kept, new, strict=True)]
        return t + 1, new_state, new_cell, kept

    kept = [_zeros(context, width) for width in (units, units, size, 4 * units, tf.shape(keys)[1])]
    zero = kept[0][0]
    loose = tf.TensorShape(None)
    return tf.while_loop(
        lambda t, *_: t < steps, step, (0, zero, zero, kept), (loose, loose, loose, [loose] * 5)
    )[-1]


@tf.function(jit_compile=True, autograph=False)
def _backward(
    steps: Tensor,
    d_states: Tensor,
    cells: Tensor,
    queries: Tensor,
    all_gates: Tensor,
    all_weights: Tensor,
    keys: Tensor,
    values: Tensor,
    recurrent: Tensor,
    scorer: Tensor,
) -> tuple[Tensor, Tensor, Tensor]:
    """Returns the gradients of `context`, `keys` and `scorer`."""
    transposed = tf.transpose(recurrent)

    def step(
        t: Tensor, d_state: Tensor, d_cell: Tensor, d_context: Tensor, d_keys: Tensor, d_w: Tensor
    ) -> tuple[Tensor, ...]:
        cell, weights = tf.gather(cells, t), tf.gather(all_weights, t)
        i, f, g, o = tf.split(tf.gather(all_gates, t), 4, -1)
        i, f, g, o = _sigmoid(i), _sigmoid(f), tf.tanh(g), _sigmoid(o)
        out = tf.tanh(f * cell + i * g)
        d_state += tf.gather(d_states, t)
        d_cell += d_state * o * (1 - out * out)
        d_gates = _join(
            d_cell * g * i * (1 - i),
            d_cell * cell * f * (1 - f),
            d_cell * i * (1 - g * g),
            d_state * out * o * (1 - o),
        )
        d_weights = (values @ d_gates[:, :, None])[:, :, 0]
        d_scores = weights * (d_weights - tf.reduce_sum(weights * d_weights, -1, keepdims=True))
        hidden = tf.tanh(keys + tf.gather(queries, t)[:, None])  # G
        slope = 1 - hidden * hidden
        d_mixed = _join((d_scores[:, None] @ slope)[:, 0] * scorer, d_gates)
        return (
            t - 1,
            d_mixed @ transposed,
            d_cell * f,
            _put(d_context, t, d_mixed),
            d_keys + d_scores[:, :, None] * slope,
            d_w + (d_scores[:, None] @ hidden)[:, 0],
        )

    zero = tf.zeros_like(d_states[0])
    d_context = _zeros(d_states, recurrent.shape[1])
    start = steps - 1, zero, zero, d_context, tf.zeros_like(keys), tf.zeros_like(keys[:, 0])
    *_, d_context, d_keys, d_w = tf.while_loop(
        lambda t, *_: t >= 0, step, start, (tf.TensorShape(None),) * 6
    )
    return d_context, d_keys * scorer, tf.reduce_sum(d_w, 0)
