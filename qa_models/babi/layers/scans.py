"""The tuned loops. Steps are the first axis, and `keep` is 1 at a real step and 0 at padding.

Each gradient is written by hand. Automatic differentiation would add to the gradient of `U` at
every step, which costs more than the step. Here that is one product after the loop. `U`
comes as a tensor, since `tf.custom_gradient` treats a variable apart.
"""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

Gradient = Callable[[tf.Tensor], tuple[tf.Tensor | None, ...]]


@tf.custom_gradient
def tanh_scan(
    projected: tf.Tensor, keep: tf.Tensor, state: tf.Tensor, U: tf.Tensor
) -> tuple[tf.Tensor, Gradient]:
    """Returns the states of plain units, given `W x + C c + b` for every step."""

    def forward(h: tf.Tensor, step: Any) -> tf.Tensor:
        x, kept = step
        return kept * tf.tanh(x + h @ U) + (1 - kept) * h

    states = tf.scan(forward, (projected, keep), state)

    def gradient(d_states: tf.Tensor) -> tuple[tf.Tensor | None, ...]:
        U_t = tf.transpose(U)

        def backward(carried: Any, step: Any) -> Any:
            d_output, slope, kept = step
            d_h = carried[0] + d_output
            d_x = d_h * slope
            return d_x @ U_t + (1 - kept) * d_h, d_x

        steps = (d_states, keep * (1 - states * states), keep)
        zeros = tf.zeros_like(state)
        d_previous, d_projected = tf.scan(backward, steps, (zeros, zeros), reverse=True)
        return d_projected, None, d_previous[0], _outer_sum(_before(state, states), d_projected)

    return states, gradient


@tf.custom_gradient
def gru_scan(
    projected: tf.Tensor, keep: tf.Tensor, state: tf.Tensor, U: tf.Tensor
) -> tuple[tf.Tensor, Gradient]:
    """Returns the states of GRU units, given `W x + C c + b` for z, r and g at every step."""
    units = U.shape[0]
    U_zr, U_g = U[:, : 2 * units], U[:, 2 * units :]
    zeros = tf.zeros_like(state)

    def forward(carried: Any, step: Any) -> Any:
        h, (x, kept) = carried[0], step
        zr = tf.sigmoid(x[:, : 2 * units] + h @ U_zr)
        z, r = kept * zr[:, :units], zr[:, units:]
        g = tf.tanh(x[:, 2 * units :] + (r * h) @ U_g)
        return h + z * (g - h), z, r, g

    states, z, r, g = tf.scan(forward, (projected, keep), (state, zeros, zeros, zeros))

    def gradient(d_states: tf.Tensor) -> tuple[tf.Tensor | None, ...]:
        previous = _before(state, states)
        U_zr_t, U_g_t = tf.transpose(U_zr), tf.transpose(U_g)

        def backward(carried: Any, step: Any) -> Any:
            d_output, h, z, r, g = step
            d_h = carried[0] + d_output
            d_g = d_h * z * (1 - g * g)  # Like d_zr, with respect to the nonlinearity's input.
            d_reset = d_g @ U_g_t
            d_zr = tf.concat([d_h * (g - h) * z * (1 - z), d_reset * h * r * (1 - r)], axis=1)
            return d_h * (1 - z) + d_reset * r + d_zr @ U_zr_t, d_zr, d_g

        start = (zeros, tf.concat([zeros, zeros], axis=1), zeros)
        steps = (d_states, previous, z, r, g)
        d_previous, d_zr, d_g = tf.scan(backward, steps, start, reverse=True)
        d_U = tf.concat([_outer_sum(previous, d_zr), _outer_sum(r * previous, d_g)], axis=1)
        return tf.concat([d_zr, d_g], axis=2), None, d_previous[0], d_U

    return states, gradient


def _before(first: tf.Tensor, states: tf.Tensor) -> tf.Tensor:
    """Returns the state that each step starts from."""
    return tf.concat([first[None], states[:-1]], axis=0)


def _outer_sum(a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
    """Returns the outer products of the last axes, summed over steps and examples."""
    rows, columns = tf.reshape(a, (-1, a.shape[-1])), tf.reshape(b, (-1, b.shape[-1]))
    return tf.transpose(rows) @ columns
