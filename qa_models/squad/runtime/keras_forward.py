"""Calls a reader's Keras network through a graph that is traced once."""

from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf

from qa_models.squad.layers import MatchLSTM
from qa_models.squad.text.encoding import Arrays

# XLA compiles the match loop for each number of rows and each question length, so there are few.
_ROWS = 1, 8, 32
_SHORTEST_QUESTION = 16


class KerasForward:
    """Maps a network's inputs to its "logits" and, on request, its `views`."""

    def __init__(self, network: keras.Model) -> None:
        self._network = network
        self._few_shapes = isinstance(getattr(network, "match", None), MatchLSTM)
        self._traced: dict[bool, tf.types.experimental.PolymorphicFunction] = {}

    def __call__(self, inputs: Arrays, views: bool) -> Arrays:
        if views not in self._traced:
            self._traced[views] = trace(self._network, inputs, views)
        outputs = self._traced[views](**(_padded(inputs) if self._few_shapes else inputs))
        rows = len(inputs["context_mask"])
        return {name: output.numpy()[:rows] for name, output in outputs.items()}


def trace(
    network: keras.Model, example: Arrays, views: bool
) -> tf.types.experimental.PolymorphicFunction:
    """Returns a function of named inputs like the example's, of any batch size and length."""

    def outputs(**inputs: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"logits": network(inputs), **(network.views(inputs) if views else {})}

    specs = {
        name: tf.TensorSpec((None, None, *array.shape[2:]), array.dtype, name)
        for name, array in example.items()
    }
    return tf.function(outputs, autograph=False).get_concrete_function(**specs)


def watch(network: keras.Model) -> Callable[[], bool]:
    """Returns a function that says whether the network's weights differ from those it has now."""
    variables = [weight.value for weight in network.weights]
    read = tf.function(lambda: list(map(tf.convert_to_tensor, variables)), autograph=False)
    before = list(map(np.asarray, read()))

    def has_changed() -> bool:
        # A tensor never changes, so a variable that still shares its memory needs no comparing.
        pairs = zip(before, map(np.asarray, read()), strict=True)
        return not all(np.may_share_memory(*pair) or np.array_equal(*pair) for pair in pairs)

    return has_changed


def _padded(inputs: Arrays) -> Arrays:
    """Repeats the last row, and pads the questions, up to the next of a few sizes."""
    rows, length = inputs["question_mask"].shape
    more_rows = next((size for size in _ROWS if size >= rows), rows) - rows
    longer = max(_SHORTEST_QUESTION, 1 << (length - 1).bit_length()) - length
    padded = {}
    for name, array in inputs.items():
        tokens = 0, longer * name.startswith("question")
        array = np.pad(array, [(0, 0), tokens, (0, 0)][: array.ndim])
        padded[name] = np.concatenate([array, array[-1:].repeat(more_rows, axis=0)])
    return padded
