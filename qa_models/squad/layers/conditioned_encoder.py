"""Step 2 of the reader."""

import keras
from keras import ops

from qa_models.squad.layers.functions import Shape, Tensor, masked_softmax, zero_padding
from qa_models.squad.layers.recurrent import Recurrent


@keras.saving.register_keras_serializable(package="qa_models")
class ConditionedEncoder(Recurrent):
    """Reads the context in the light of the question. In each direction:

        hp[t] = LSTM(x[t], hp[t-1])
        a[t]  = softmax(hp[t] . Hq)      with this direction's half of each column of Hq
        hc[t] = LSTM([hp[t]; Hq a[t]], hc[t-1])

    Args:
        units: The size of each state.
        plain: Whether to use the plain form on every device.

    Call arguments:
        context: `(batch, context, width)`, padded on the right.
        question: `Hq`: `(batch, question, 2 units)`.
        context_mask: `(batch, context)`, false at padding.
        question_mask: `(batch, question)`, false at padding.

    Returns:
        `Hc`: `(batch, context, 2 units)`, zero at padding.
    """

    def build(self, context_shape: Shape) -> None:
        self.first = [self._new_lstm(context_shape[-1]) for _ in range(2)]
        self.second = [self._new_lstm(3 * self.units) for _ in range(2)]

    def call(
        self, context: Tensor, question: Tensor, context_mask: Tensor, question_mask: Tensor
    ) -> Tensor:
        halves = ops.split(question, 2, axis=-1)

        def read(direction: int, words: Tensor) -> Tensor:
            states = self._run(self.first[direction], words)  # (batch, context, units)
            scores = ops.einsum("bcu,bqu->bcq", states, halves[direction])
            attended = ops.matmul(masked_softmax(scores, question_mask[:, None]), question)
            return self._run(self.second[direction], ops.concatenate([states, attended], axis=-1))

        backward = self._reverse(read(1, self._reverse(context, context_mask)), context_mask)
        return zero_padding(ops.concatenate([read(0, context), backward], axis=-1), context_mask)
