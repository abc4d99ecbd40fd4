"""An addition before step 1 of the reader."""

import keras
from keras import ops

from qa_models.squad.layers.functions import Shape, Tensor, masked_softmax, penalty
from qa_models.squad.layers.stored_by_name import StoredByName
from qa_models.storage import orders


@keras.saving.register_keras_serializable(package="qa_models")
class WordAligner(StoredByName):
    """Gives each word the other text's words, weighted by their likeness to it (as in DrQA).

    Call arguments:
        context: `(batch, context, width)`.
        question: `(batch, question, width)`.
        context_mask: `(batch, context)`, false at padding.
        question_mask: `(batch, question)`, false at padding.

    Returns:
        The context and the question, of width `2 width + 1`: each word, its aligned vector, and
        its best likeness.
    """

    stored_order = orders.WORD_ALIGNER

    def build(self, context_shape: Shape) -> None:
        self.scale = self.add_weight((context_shape[-1],), "ones", name="scale")

    def likeness(self, context: Tensor, question: Tensor) -> Tensor:
        """Returns how alike each two words are: `(batch, context, question)`."""
        return ops.einsum("bcu,bqu->bcq", context, question * self.scale) / context.shape[-1]

    def call(
        self, context: Tensor, question: Tensor, context_mask: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        width = context.shape[-1]
        likeness = self.likeness(context, question)

        def align(words: Tensor, other: Tensor, scores: Tensor, mask: Tensor) -> Tensor:
            aligned = ops.matmul(masked_softmax(scores * width**0.5, mask[:, None]), other)
            best = ops.max(scores + penalty(mask[:, None], scores.dtype), axis=-1, keepdims=True)
            return ops.concatenate([words, aligned, best], axis=-1)

        return (
            align(context, question, likeness, question_mask),
            align(question, context, ops.transpose(likeness, (0, 2, 1)), context_mask),
        )
