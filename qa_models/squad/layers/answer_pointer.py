"""Step 4 of the reader."""

from typing import Any

import keras
from keras import ops

from qa_models.squad.layers.functions import Shape, Tensor, lstm_step, penalty, project
from qa_models.squad.layers.stored_by_name import StoredByName
from qa_models.storage import orders


@keras.saving.register_keras_serializable(package="qa_models")
class AnswerPointer(StoredByName):
    """Points at the answer's first token, and then at its last:

        F[k]    = tanh(V Hr + Wa ha[k-1] + ba)
        beta[k] = softmax(v' F[k])
        ha[k]   = LSTM(Hr beta[k], ha[k-1])

    The scalar that the papers add inside the softmax cannot change it, and is left out.

    Args:
        units: The size of the state `ha`.
        shared: Whether both steps use the same `V`, `Wa`, `ba` and `v`.

    Call arguments:
        matched: `Hr`: `(batch, context, width)`.
        context_mask: `(batch, context)`, false at padding.
        state: `ha[0]`: `(batch, units)`. None means zero.

    Returns:
        The logits of the two `beta`: `(batch, 2, context)`, very negative at padding.
    """

    stored_order = orders.ANSWER_POINTER

    def __init__(self, units: int, shared: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.shared = shared

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units, "shared": self.shared}

    def build(self, matched_shape: Shape) -> None:
        width, units, steps = matched_shape[-1], self.units, range(1 if self.shared else 2)
        self.big_v = [self.add_weight((width, units), name=f"big_v{k}") for k in steps]
        self.wa = [self.add_weight((units, units), name=f"wa{k}") for k in steps]
        self.ba = [self.add_weight((units,), "zeros", name=f"ba{k}") for k in steps]
        self.v = [self.add_weight((units,), name=f"v{k}") for k in steps]
        self.lstm = keras.layers.LSTMCell(units, dtype=self.dtype_policy)
        self.lstm.build((None, width))

    def call(self, matched: Tensor, context_mask: Tensor, state: Tensor | None = None) -> Tensor:
        def point(k: int, ha: Tensor) -> Tensor:
            query = ops.matmul(ha, self.wa[k]) + self.ba[k]
            f = ops.tanh(project(matched, self.big_v[k]) + query[:, None])
            logits = project(f, self.v[k][:, None])[:, :, 0]  # (batch, context)
            return logits + penalty(context_mask, self.compute_dtype)

        zero = ops.zeros((ops.shape(matched)[0], self.units), self.compute_dtype)
        state = zero if state is None else state
        start = point(0, state)
        attended = ops.einsum("bc,bcu->bu", ops.softmax(start), matched)
        state, _ = lstm_step(attended, state, zero, self.lstm)
        return ops.stack([start, point(-1, state)], axis=1)
