"""What the memory's hops know of each sentence."""

from collections.abc import Callable
from typing import Any

import keras
from keras import KerasTensor as Tensor
from keras import ops

from qa_models.babi.layers.parts import affine, join, rms
from qa_models.babi.text.tokens import PAD

_POSITIONS = 16  # Words further from a sentence's start, or from its end, share the last vector.


@keras.saving.register_keras_serializable(package="qa_models")
class SentenceEncoder(keras.layers.Layer):
    """Gives each sentence a vector, and a few roles that each pick some of its words.

        v[w]     = e[w] + from_start[w] + from_end[w], plus `asking` in the question
        t[w]     = tanh(T [e[w - 1]; v[w]; e[w + 1]])
        x        = rms(X sum of t[w])
        picks[r] = sum of softmax over w (3 P t[w])[r] * one_hot(the cell of w)
        cell     = tanh(2 * sum of M t[w] over the question's words that have this cell)

    Args:
        units: The size of `x`.
        roles: How many roles a sentence has.
        cell_size: The size of a memory cell.

    Call arguments:
        vectors: The words' `e`, `(batch, story, words, width)`. The question is sentence 0.
        owners: Each word's cell, one-hot, `(batch, story, words, cells)`. Zeros mark padding.

    Returns:
        `x`, `(batch, story, units)`; `picks`, `(batch, story, roles, cells)`; and what the cells
        hold at first, `(batch, cells, cell_size)`.

    Example:
        >>> owners = keras.ops.one_hot([[[0, 1, -1], [2, 0, 1]]], 3)
        >>> x, picks, cells = SentenceEncoder(32, 4, 8)(np.ones((1, 2, 3, 16)), owners)
    """

    def __init__(self, units: int, roles: int, cell_size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units, self.roles, self.cell_size = units, roles, cell_size

    def build(self, vectors_shape: Any) -> None:
        width = vectors_shape[-1]
        self.from_start, self.from_end, self.asking = (
            self.add_weight((rows, width), keras.initializers.RandomNormal(0, 1), name=name)
            for name, rows in (("from_start", _POSITIONS), ("from_end", _POSITIONS), ("asking", 1))
        )
        self.T = affine(3 * width, self.units, "T")
        self.X = affine(self.units, self.units, "X")
        self.P = affine(self.units, self.roles, "P")
        self.M = affine(self.units, self.cell_size, "M")

    def call(self, vectors: Tensor, owners: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        real = ops.sum(owners, axis=3, keepdims=True)  # (batch, story, words, 1)
        before = ops.arange(ops.shape(vectors)[2], dtype="int32")
        after = ops.cast(ops.sum(real, axis=2), "int32") - 1 - before  # (batch, story, words)
        places = self._place(self.from_start, before) + self._place(self.from_end, after)
        is_question = ops.cast(ops.arange(ops.shape(vectors)[1]) == 0, vectors.dtype)
        v = vectors + places + is_question[:, None, None] * self.asking
        e = ops.pad(vectors * real, [(0, 0), (0, 0), (1, 1), (0, 0)])
        t = ops.tanh(self.T(join(e[:, :, :-2], v, e[:, :, 2:]))) * real  # (.., words, units)

        x = rms(self.X(ops.sum(t, axis=2)))
        shares = ops.softmax(3 * self.P(t) - 1e4 * (1 - real), axis=2)
        picks = ops.einsum("bswr,bswc->bsrc", shares, owners)
        cells = ops.tanh(2 * ops.einsum("bwc,bwk->bck", owners[:, 0], self.M(t[:, 0])))
        return x, picks, cells

    def read(
        self, inputs: dict[str, Tensor], embed: Callable[[Tensor], Tensor]
    ) -> dict[str, Tensor]:
        """Reads `sentences`, `cells` and `stems`, and adds `picks` and `cells` for `MemoryHops`.

        The states are `x`, and only those of statements are real.
        """
        sentences = inputs["sentences"]
        numbers = ops.arange(ops.shape(inputs["stems"])[1], dtype=inputs["cells"].dtype)
        owners = ops.cast(inputs["cells"][:, :, :, None] == numbers, self.compute_dtype)
        after_question = ops.arange(ops.shape(sentences)[1]) > 0
        real = ops.logical_and(sentences[:, :, 0] != PAD, after_question)
        x, picks, cells = self(embed(sentences), owners)
        return {"context": x[:, 0], "states": x, "real": real, "picks": picks, "cells": cells}

    def _place(self, table: Tensor, distance: Tensor) -> Tensor:
        rows = ops.one_hot(ops.clip(distance, 0, _POSITIONS - 1), _POSITIONS, dtype=table.dtype)
        return ops.tensordot(ops.cast(rows, self.compute_dtype), table, 1)

    def compute_output_shape(self, vectors_shape: Any, owners_shape: Any) -> Any:
        batch, story, _, cells = owners_shape
        picks = (batch, story, self.roles, cells)
        return (batch, story, self.units), picks, (batch, cells, self.cell_size)

    def get_config(self) -> dict[str, Any]:
        own = {"units": self.units, "roles": self.roles, "cell_size": self.cell_size}
        return super().get_config() | own
