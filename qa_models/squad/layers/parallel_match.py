"""A quicker step 3 of the reader."""

from typing import Any

import keras
from keras import ops

from qa_models.squad.layers.bi_lstm import BiLSTM
from qa_models.squad.layers.functions import Shape, Tensor, masked_softmax, project, zero_padding
from qa_models.squad.layers.recurrent import Recurrent
from qa_models.squad.layers.stored_by_name import StoredByName
from qa_models.storage import orders


@keras.saving.register_keras_serializable(package="qa_models")
class ParallelMatch(Recurrent, StoredByName):
    """A Match-LSTM whose attention does not see the state, so that all tokens attend at once.

    What is left of the loop is a plain BiLSTM, which every runtime has as one fused kernel.

        alpha[t] = softmax((Wp hc[t]) . (Wq Hq) / sqrt(attention_units))
        a[t]     = Hq alpha[t]
        x[t]     = hc[t] + relu(U [hc[t]; a[t]; hc[t] * a[t]] + b)
        Hr       = X + BiLSTM(X)

    Args:
        units: The size of each direction's state: half the width of `Hc` and `Hq`.
        attention_units: The height of `Wp` and `Wq`. None means `units`.
        plain: Whether to use the plain form on every device.

    Its call arguments and results are those of `MatchLSTM`.
    """

    stored_order = orders.PARALLEL_MATCH

    def __init__(self, units: int, attention_units: int | None = None, **kwargs: Any) -> None:
        super().__init__(units, **kwargs)
        self.attention_units = attention_units or units
        self.lstm = BiLSTM(units, self.plain, dtype=self.dtype_policy)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "attention_units": self.attention_units}

    def build(self, context_shape: Shape, question_shape: Shape) -> None:
        width = context_shape[-1]
        self.wp = self.add_weight((width, self.attention_units), name="wp")
        self.wq = self.add_weight((width, self.attention_units), name="wq")
        self.wq.assign(self.wp)  # Like states then attend to each other from the first step.
        self.u = self.add_weight((3 * width, width), name="u")
        self.b = self.add_weight((width,), "zeros", name="b")
        self.lstm.build(context_shape)

    def call(
        self, context: Tensor, question: Tensor, context_mask: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        keys = project(question, self.wq) / self.attention_units**0.5
        scores = ops.einsum("bcu,bqu->bcq", project(context, self.wp), keys)
        alpha = masked_softmax(scores, question_mask[:, None])  # (batch, context, question)
        attended = ops.matmul(alpha, question)
        all_three = ops.concatenate([context, attended, context * attended], axis=-1)
        x = context + ops.relu(project(all_three, self.u) + self.b)
        states = zero_padding(x, context_mask) + self.lstm(x, context_mask)
        return states, zero_padding(ops.stop_gradient(alpha), context_mask)
