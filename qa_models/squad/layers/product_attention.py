"""An addition before step 3 of the reader."""

import keras
from keras import ops

from qa_models.squad.layers.functions import Shape, Tensor, masked_softmax, project
from qa_models.squad.layers.stored_by_name import StoredByName
from qa_models.storage import orders


@keras.saving.register_keras_serializable(package="qa_models")
class ProductAttention(StoredByName):
    """Marks each context state with how it agrees with the question (as in BiDAF).

    An LSTM is slow to learn whether two vectors are alike. Their product says so at once:

        a[t]   = Hq softmax(hc[t] . W Hq)
        hc'[t] = hc[t] + relu(U [a[t]; hc[t] * a[t]] + b)

    Call arguments:
        context: `Hc`: `(batch, context, width)`.
        question: `Hq`: `(batch, question, width)`.
        question_mask: `(batch, question)`, false at padding.

    Returns:
        `(batch, context, width)`.
    """

    stored_order = orders.PRODUCT_ATTENTION

    def build(self, context_shape: Shape) -> None:
        width = context_shape[-1]
        self.w = self.add_weight((width, width), "identity", name="w")
        self.u = self.add_weight((2 * width, width), name="u")
        self.b = self.add_weight((width,), "zeros", name="b")

    def call(self, context: Tensor, question: Tensor, question_mask: Tensor) -> Tensor:
        scores = ops.einsum("bcu,bqu->bcq", context, project(question, self.w))
        attended = ops.matmul(masked_softmax(scores, question_mask[:, None]), question)
        both = ops.concatenate([attended, context * attended], axis=-1)
        return context + ops.relu(project(both, self.u) + self.b)
