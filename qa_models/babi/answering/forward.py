"""Runs a Keras network for decoding, from NumPy arrays to NumPy arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from qa_models.babi.model import EncoderDecoder


class StoryForward:
    """The two halves of a network's forward pass, with its present weights.

    The two graphs take any shape and are traced once. XLA would compile for each new shape, which
    takes longer than decoding a whole test file.

    Args:
        network: The network.
        is_name: Whether each token is a name, which a word that the memory never saw can replace.
    """

    def __init__(self, network: EncoderDecoder, is_name: Sequence[bool] = ()) -> None:
        def start(inputs: dict[str, tf.Tensor]) -> tuple[dict[str, tf.Tensor], tf.Tensor]:
            encoded = network.encode(inputs)
            if any(is_name):
                encoded = network.with_unseen(encoded, inputs["stems"], tf.constant(is_name))
            return encoded, network.decoder.first_state(encoded["context"])

        ranks = network.layout.ranks
        ids = {name: tf.TensorSpec([None] * rank, tf.int32) for name, rank in ranks.items()}
        self._start = tf.function(start, autograph=False).get_concrete_function(ids)
        encoded, state = tf.nest.map_structure(
            tf.TensorSpec.from_tensor, self._start.structured_outputs
        )
        previous, step = tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([], tf.int32)
        self._decode = tf.function(
            network.decode, input_signature=[encoded, previous, state, step], autograph=False
        )

    def start(self, inputs: dict[str, np.ndarray]) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """Returns what `EncoderDecoder.encode` does, and the decoder's first state."""
        return _to_numpy(self._start(tf.nest.map_structure(tf.constant, inputs)))

    def decode(
        self, encoded: dict[str, np.ndarray], previous: np.ndarray, state: np.ndarray, step: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """Returns what `EncoderDecoder.decode` does."""
        return _to_numpy(self._decode(encoded, previous, state, np.int32(step)))


def _to_numpy(tensors: Any) -> Any:
    return tf.nest.map_structure(lambda x: None if x is None else x.numpy(), tensors)
