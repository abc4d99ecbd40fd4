"""Step 1 of the reader."""

import keras
from keras import ops

from qa_models.squad.layers.functions import Shape, Tensor, zero_padding
from qa_models.squad.layers.recurrent import Recurrent


@keras.saving.register_keras_serializable(package="qa_models")
class BiLSTM(Recurrent):
    """One LSTM from the left and one from the right, with their states side by side.

    Args:
        units: The size of each direction's state.
        plain: Whether to use the plain form on every device.

    Call arguments:
        sequence: `(batch, tokens, width)`, padded on the right.
        token_mask: `(batch, tokens)`, false at padding.

    Returns:
        `(batch, tokens, 2 units)`, zero at padding.

    Example:
        >>> BiLSTM(8)(np.ones((2, 5, 3), "float32"), np.ones((2, 5), bool)).shape
        TensorShape([2, 5, 16])
    """

    def build(self, sequence_shape: Shape) -> None:
        self.forward = self._new_lstm(sequence_shape[-1])
        self.backward = self._new_lstm(sequence_shape[-1])

    def call(self, sequence: Tensor, token_mask: Tensor) -> Tensor:
        forward = self._run(self.forward, sequence)
        backward = self._run(self.backward, self._reverse(sequence, token_mask))
        both = ops.concatenate([forward, self._reverse(backward, token_mask)], axis=-1)
        return zero_padding(both, token_mask)
