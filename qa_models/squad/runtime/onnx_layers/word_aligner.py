"""The graph of `layers.WordAligner`."""

from qa_models.squad.runtime.onnx_layers.builder import Value
from qa_models.squad.runtime.onnx_layers.functions import Mask, join, masked_softmax
from qa_models.storage import orders
from qa_models.storage.weights import Weights


def word_aligner(
    weights: Weights, context: Value, question: Value, context_mask: Mask, question_mask: Mask
) -> tuple[Value, Value, Value]:
    """Returns both texts with their aligned words, and the scores: (batch, context, question)."""
    scale = weights.own(orders.WORD_ALIGNER).scale
    sharpness = len(scale) ** 0.5
    likeness = context @ (question * (scale / len(scale))).transpose(0, 2, 1)

    def align(words: Value, other: Value, scores: Value, mask: Mask) -> Value:
        aligned = masked_softmax(scores * sharpness, mask) @ other
        return join(words, aligned, words.graph.ReduceMax(scores + mask.penalty, [-1]))

    return (
        align(context, question, likeness, question_mask),
        align(question, context, likeness.transpose(0, 2, 1), context_mask),
        likeness * sharpness,
    )
