"""An addition after step 3 of the reader."""

from typing import Any

import keras
from keras import ops

from qa_models.squad.layers.functions import Shape, Tensor, masked_softmax, project
from qa_models.squad.layers.stored_by_name import StoredByName
from qa_models.storage import orders


@keras.saving.register_keras_serializable(package="qa_models")
class SelfAttention(StoredByName):
    """Lets each context token compare itself with the others, however far away (as in R-Net).

        a[t]  = H softmax((Wq h[t]) . (Wk H) / sqrt(units))
        h'[t] = h[t] + relu(U [a[t]; h[t] * a[t]] + b)

    Args:
        units: The height of `Wq` and `Wk`.

    Call arguments:
        context: `H`: `(batch, context, width)`.
        context_mask: `(batch, context)`, false at padding.

    Returns:
        `(batch, context, width)`.
    """

    stored_order = orders.SELF_ATTENTION

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}

    def build(self, context_shape: Shape) -> None:
        width = context_shape[-1]
        self.wq = self.add_weight((width, self.units), name="wq")
        self.wk = self.add_weight((width, self.units), name="wk")
        self.u = self.add_weight((2 * width, width), name="u")
        self.b = self.add_weight((width,), "zeros", name="b")

    def call(self, context: Tensor, context_mask: Tensor) -> Tensor:
        queries, keys = project(context, self.wq) / self.units**0.5, project(context, self.wk)
        scores = ops.einsum("bcu,bdu->bcd", queries, keys)  # (batch, context, context)
        attended = ops.matmul(masked_softmax(scores, context_mask[:, None]), context)
        both = ops.concatenate([attended, context * attended], axis=-1)
        return context + ops.relu(project(both, self.u) + self.b)
