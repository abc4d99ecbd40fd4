"""Step 3 of the reader."""

from typing import Any

import keras
from keras import ops

from qa_models.squad.layers import functions
from qa_models.squad.layers.functions import Shape, Tensor
from qa_models.squad.layers.recurrent import Recurrent
from qa_models.squad.layers.stored_by_name import StoredByName
from qa_models.storage import orders


@keras.saving.register_keras_serializable(package="qa_models")
class MatchLSTM(Recurrent):
    """Reads the context, and at each token attends over the question. In each direction:

        G[t]     = tanh(Wq Hq + Wp hc[t] + Wr hr[t-1] + bp)
        alpha[t] = softmax(w' G[t])
        hr[t]    = LSTM([hc[t]; Hq alpha[t]], hr[t-1])

    The scalar that the papers add inside the softmax cannot change it, and is left out.

    Args:
        units: The size of the state `hr`.
        attention_units: The height of `G`. None means `units`.
        two_way: Whether to read from the right too.
        shared: Whether both directions use the same weights.
        plain: Whether to use the plain form on every device.

    Call arguments:
        context: `Hc`: `(batch, context, width)`, padded on the right.
        question: `Hq`: `(batch, question, width)`.
        context_mask: `(batch, context)`, false at padding.
        question_mask: `(batch, question)`, false at padding.

    Returns:
        `Hr`: `(batch, context, directions x units)`, and the directions' mean `alpha`:
        `(batch, context, question)`, which is for looking at and has no gradient. Both are zero
        at the context's padding.
    """

    def __init__(
        self,
        units: int,
        attention_units: int | None = None,
        two_way: bool = True,
        shared: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(units, **kwargs)
        self.attention_units = attention_units or units
        self.two_way = two_way
        self.shared = shared

    def get_config(self) -> dict[str, Any]:
        names = "attention_units", "two_way", "shared"
        return super().get_config() | {name: getattr(self, name) for name in names}

    def build(self, context_shape: Shape, question_shape: Shape) -> None:
        self.directions = [
            _Direction(self.units, self.attention_units, self.plain, dtype=self.dtype_policy)
            for _ in range(2 if self.two_way and not self.shared else 1)
        ]
        for direction in self.directions:
            direction.build(context_shape, question_shape)

    def call(
        self, context: Tensor, question: Tensor, context_mask: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        states, weights = self.directions[0](context, question, question_mask)
        if self.two_way:
            mirrored = self._reverse(context, context_mask)
            back_states, back_weights = (
                self._reverse(output, context_mask)
                for output in self.directions[-1](mirrored, question, question_mask)
            )
            states = ops.concatenate([states, back_states], axis=-1)
            weights = (weights + back_weights) / 2
        weights = ops.stop_gradient(weights)
        return functions.zero_padding(states, context_mask), functions.zero_padding(
            weights, context_mask
        )


class _Direction(StoredByName):
    """The Match-LSTM from left to right."""

    stored_order = orders.MATCH_DIRECTION

    def __init__(self, units: int, attention_units: int, plain: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.attention_units = attention_units
        self.plain = plain

    def build(self, context_shape: Shape, question_shape: Shape) -> None:
        size = self.attention_units
        self.wq = self.add_weight((question_shape[-1], size), name="wq")
        self.wp = self.add_weight((context_shape[-1], size), name="wp")
        self.wr = self.add_weight((self.units, size), name="wr")
        self.bp = self.add_weight((size,), "zeros", name="bp")
        self.w = self.add_weight((size,), name="w")
        self.lstm = keras.layers.LSTMCell(self.units, dtype=self.dtype_policy)
        self.lstm.build((None, context_shape[-1] + question_shape[-1]))

    def call(self, context: Tensor, question: Tensor, question_mask: Tensor) -> list[Tensor]:
        form = self._plain if functions.needs_plain(self.plain) else self._tuned
        outputs = form(ops.transpose(context, (1, 0, 2)), question, question_mask)
        return [ops.transpose(output, (1, 0, 2)) for output in outputs]

    def _plain(self, context: Tensor, question: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Takes the context, and gives the states and attention, with the token axis first."""

        def step(before: tuple[Tensor, ...], hc: Tensor) -> tuple[Any, Any]:
            hr, cell, _ = before
            query = ops.matmul(hc, self.wp) + ops.matmul(hr, self.wr) + self.bp
            g = ops.tanh(ops.matmul(question, self.wq) + query[:, None])  # (batch, question, size)
            alpha = functions.masked_softmax(ops.sum(g * self.w, axis=-1), mask)
            attended = ops.einsum("bq,bqu->bu", alpha, question)
            hr, cell = functions.lstm_step(
                ops.concatenate([hc, attended], axis=-1), hr, cell, self.lstm
            )
            return (hr, cell, alpha), (hr, cell, alpha)

        batch, question_length, _ = ops.shape(question)
        first_hr = first_cell = ops.zeros((batch, self.units), context.dtype)
        start = first_hr, first_cell, ops.zeros((batch, question_length), context.dtype)
        _, (states, _, weights) = ops.scan(step, start, context)
        return states, weights

    def _tuned(self, context: Tensor, question: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """`_plain`, with every product that does not need `hr[t-1]` taken out of the loop."""
        from qa_models.squad.layers import match_kernel

        width = context.shape[-1]
        kernel = ops.concatenate([self.wp, self.lstm.kernel[:width]], axis=-1)
        return match_kernel.match(
            context=ops.matmul(context, kernel) + ops.concatenate([self.bp, self.lstm.bias]),
            keys=ops.matmul(question, self.wq),
            values=ops.matmul(question, self.lstm.kernel[width:]),
            penalty=functions.penalty(mask, self.compute_dtype),
            recurrent=ops.concatenate([self.wr, self.lstm.recurrent_kernel], axis=-1),
            scorer=self.w,
        )
