"""The graph of `layers.ConditionedEncoder`."""

from qa_models.squad.runtime.onnx_layers.builder import Value
from qa_models.squad.runtime.onnx_layers.functions import (
    Mask,
    join,
    lstm,
    masked_softmax,
    reverse_tokens,
)
from qa_models.storage.weights import Weights


def conditioned_encoder(
    weights: Weights, context: Value, question: Value, context_mask: Mask, question_mask: Mask
) -> Value:
    """Returns `Hc`."""
    halves = question.graph.Split(question, axis=-1, num_outputs=2, outputs=2)
    first, second = weights["first"].all("lstm"), weights["second"].all("lstm")

    def read(direction: int, words: Value) -> Value:
        states = lstm(words, context_mask, first[direction])
        scores = states @ halves[direction].transpose(0, 2, 1)
        attended = masked_softmax(scores, question_mask) @ question
        return lstm(join(states, attended), context_mask, second[direction])

    backward = reverse_tokens(read(1, reverse_tokens(context, context_mask)), context_mask)
    return join(read(0, context), backward)
