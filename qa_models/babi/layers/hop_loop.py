"""The tuned form of `MemoryHops`.

Sentences are the rows of plain matrices, maps that share an input are one product, and both
directions run as one scan with a hand-written gradient. In training XLA compiles that scan alone.
"""

from collections.abc import Callable
from typing import Any

import tensorflow as tf
from tensorflow import Tensor

from qa_models.babi.layers.parts import join, rms


def run(
    layer: Any, x: Tensor, q: Tensor, picks: Tensor, cells: Tensor, keep: Tensor, training: bool
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Returns the queries, the cells and the sums' ends after the last hop, and all the gates."""
    batch, story = tf.shape(x)[0], tf.shape(x)[1]
    units, roles, size = x.shape[2], picks.shape[2], cells.shape[2]
    picks = tf.reshape(picks, (batch, story * roles, -1))
    keep = tf.reshape(keep, (-1, 1))
    scan = _padded_scan if training else _scan

    def weights(*maps: Any) -> tuple[Tensor, Tensor]:
        kernels, biases = ([m.kernel for m in maps], [m.bias for m in maps])
        return tf.cast(tf.concat(kernels, 1), x.dtype), tf.cast(tf.concat(biases, 0), x.dtype)

    mix, mix_bias = weights(layer.mix)
    fixed, mix = tf.reshape(x, (-1, units)) @ mix[:units] + mix_bias, mix[units:]
    # A head's gate is spread over its units by repeating its column here, and not at every row.
    heads = 2 * layer.heads
    columns = [unit * heads // units for unit in range(units)] + list(range(heads, heads + units))
    inner, inner_bias = (tf.gather(w, columns, axis=-1) for w in weights(layer.gate, layer.value))
    outer, outer_bias = weights(layer.query, layer.write)
    update, update_bias = weights(layer.update)

    def turn(steps: Tensor) -> Tensor:
        """Reverses the story in the half of the units that run backward."""
        forward, backward = tf.split(steps, 2, axis=2)
        return join(forward, tf.reverse(backward, [0]))

    def by_step(rows: Tensor) -> Tensor:
        return turn(tf.transpose(tf.reshape(rows, (batch, story, units)), (1, 0, 2)))

    def hop(number: Tensor, *carried: Tensor) -> list[Tensor]:
        q, cells, _, gates = carried
        slots = tf.reshape(picks @ cells, (-1, roles * size))
        a, b = tf.split(fixed + join(q, slots) @ mix, 2, axis=1)
        u = a * tf.tanh(b)
        z, g = tf.split(u @ inner + inner_bias, 2, axis=1)
        z = tf.sigmoid(z) * keep
        met, ends = _gated_sum(by_step(z), by_step(tf.tanh(g)), scan)
        seen = join(u, tf.reshape(tf.transpose(turn(met), (1, 0, 2)), (-1, units)))
        change, messages = tf.split(seen @ outer + outer_bias, [units, roles * size], axis=1)
        messages = tf.reshape(messages, (batch, story * roles, size))
        received = rms(tf.matmul(picks, messages, transpose_a=True), floor=1.0)
        both = tf.reshape(join(cells, received), (-1, 2 * size)) @ update + update_bias
        opening, new = tf.split(tf.reshape(both, (batch, -1, 2 * size)), 2, axis=2)
        cells += tf.sigmoid(opening) * (tf.tanh(new) - cells)
        widest = tf.reshape(tf.reduce_max(tf.stop_gradient(z), axis=1), (batch, 1, story))
        gates += tf.one_hot(number, layer.hops, dtype=x.dtype)[:, None] * widest
        results = zip((rms(q + change), cells, ends, gates), carried, strict=True)
        return [number + 1, *(tf.ensure_shape(new, old.shape) for new, old in results)]

    ends, gates = tf.zeros((batch, units), x.dtype), tf.zeros((batch, layer.hops, story), x.dtype)
    _, q, cells, ends, gates = tf.while_loop(
        lambda number, *_: number < layer.hops,
        hop,
        [0, tf.reshape(q, (-1, units)), cells, ends, gates],
        maximum_iterations=layer.hops,
    )
    return tf.reshape(q, (batch, story, units)), cells, ends, tf.stop_gradient(gates)


def _gated_sum(z: Tensor, g: Tensor, scan: Callable[..., Tensor]) -> tuple[Tensor, Tensor]:
    """Runs `h = (1 - z) h' + z g` down the first axis. Returns every `h'`, and the last `h`."""

    @tf.custom_gradient
    def loop(z: Tensor, g: Tensor) -> Any:
        zeros = tf.zeros_like(g[0])
        states = scan(1 - z, z * g, zeros, reverse=False)
        met = tf.concat([zeros[None], states[:-1]], axis=0)

        def gradient(d_met: Tensor, d_last: Tensor) -> tuple[Tensor, Tensor]:
            # The gradient follows the same recurrence, from the other end.
            d_previous = scan(1 - z, d_met, d_last, reverse=True)
            d_states = tf.concat([d_previous[1:], d_last[None]], axis=0)
            return d_states * (g - met), d_states * z

        return (met, states[-1]), gradient

    return loop(z, g)


def _scan(a: Tensor, b: Tensor, first: Tensor, reverse: bool) -> Tensor:
    """Returns every `h = a h' + b`."""

    def step(h: Tensor, inputs: tuple[Tensor, Tensor]) -> Tensor:
        return tf.ensure_shape(inputs[0] * h + inputs[1], first.shape)

    return tf.scan(step, (a, b), first, reverse=reverse)


_compiled_scan = tf.function(_scan, jit_compile=True, autograph=False)


def _padded_scan(a: Tensor, b: Tensor, first: Tensor, reverse: bool) -> Tensor:
    """Runs `_scan` under XLA, at a power of two of steps, so that few shapes are compiled."""
    steps = tf.shape(a)[0]
    sizes = tf.constant([2**power for power in range(4, 31)])
    spare = [[0, tf.reduce_min(tf.where(sizes >= steps, sizes, sizes[-1])) - steps], [0, 0], [0, 0]]
    states = _compiled_scan(tf.pad(a, spare, constant_values=1), tf.pad(b, spare), first, reverse)
    return tf.ensure_shape(states[:steps], b.shape)
