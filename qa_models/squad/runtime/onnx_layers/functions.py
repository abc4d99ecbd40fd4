"""Masking and the LSTM's equations, which several layers' graphs share."""

from typing import NamedTuple

import numpy as np

from qa_models.squad.runtime.onnx_layers.builder import Value
from qa_models.storage import orders
from qa_models.storage.weights import Weights

MASKED = -1e4


class Mask(NamedTuple):
    """A mask of (batch, tokens), in each form that a layer needs.

    Attributes:
        ones: 1 at a token and 0 at padding: (batch, tokens, 1).
        penalty: 0 at a token and `MASKED` at padding: (batch, 1, tokens).
        lengths: The tokens in each row: (batch,).
    """

    ones: Value
    penalty: Value
    lengths: Value

    @classmethod
    def of(cls, mask: Value) -> "Mask":
        graph = mask.graph
        penalty = graph.Not(mask).cast(np.float32) * MASKED
        lengths = graph.ReduceSum(mask.cast(np.int32), [1], keepdims=0)
        return cls(mask.cast(np.float32).expand(2), penalty.expand(1), lengths)


def dense(x: Value, weights: Weights) -> Value:
    """The graph of a `keras.layers.Dense` with no activation."""
    own = weights.own(orders.DENSE)
    return x @ own.kernel + own.bias


def join(*parts: Value) -> Value:
    """Concatenates on the last axis."""
    return parts[0].graph.Concat(*parts, axis=-1)


def masked_softmax(scores: Value, mask: Mask) -> Value:
    """Returns the softmax over the tokens of `(batch, any, tokens)`."""
    return scores.graph.Softmax(scores + mask.penalty, axis=-1)


def zeros(like: Value, units: int) -> Value:
    """Returns zeros of (batch, units), for a tensor whose first axis is the batch."""
    graph = like.graph
    return graph.ConstantOfShape(graph.Concat(graph.Shape(like, end=1), [units], axis=0))


def reverse_tokens(sequence: Value, mask: Mask) -> Value:
    """Reverses the tokens of `(batch, tokens, width)`, and leaves the padding on the right."""
    lengths = mask.lengths.cast(np.int64)
    return sequence.graph.ReverseSequence(sequence, lengths, batch_axis=0, time_axis=1)


def lstm_step(gates: Value, cell: Value) -> tuple[Value, Value]:
    """Returns an LSTM's next state and cell, given its gates before their nonlinearities."""
    graph = gates.graph
    i, f, g, o = graph.Split(gates, axis=-1, num_outputs=4, outputs=4)
    cell = graph.Sigmoid(f) * cell + graph.Sigmoid(i) * graph.Tanh(g)
    return graph.Sigmoid(o) * graph.Tanh(cell), cell


def lstm(sequence: Value, mask: Mask, *directions: Weights) -> Value:
    """Runs one `keras.layers.LSTM` from the left, and any second one from the right.

    Returns:
        `(batch, tokens, directions x units)`, zero at padding.
    """

    def reorder(weight: np.ndarray) -> np.ndarray:
        i, f, g, o = np.split(weight, 4, axis=-1)
        return np.concatenate([i, o, f, g], axis=-1).T

    cells = [direction["cell"].own(orders.LSTM_CELL) for direction in directions]
    kernels, recurrent_kernels, biases = (
        np.stack([reorder(getattr(cell, name)) for cell in cells])
        for name in ("kernel", "recurrent_kernel", "bias")
    )
    states = sequence.graph.LSTM(
        sequence.transpose(1, 0, 2),
        kernels,
        recurrent_kernels,
        np.concatenate([biases, np.zeros_like(biases)], axis=-1),
        mask.lengths,
        hidden_size=recurrent_kernels.shape[-1],
        direction="bidirectional" if len(directions) == 2 else "forward",
    )  # (tokens, directions, batch, units)
    return states.transpose(2, 0, 1, 3).reshape(0, 0, -1)
