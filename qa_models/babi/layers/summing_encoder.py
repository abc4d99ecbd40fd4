"""The report's encoder, run over each sentence alone."""

from collections.abc import Callable

import keras
from keras import KerasTensor as Tensor
from keras import ops

from qa_models.babi.layers.encoder import Encoder
from qa_models.babi.layers.parts import rms
from qa_models.babi.text.tokens import PAD


@keras.saving.register_keras_serializable(package="qa_models")
class SummingEncoder(Encoder):
    """An `Encoder` that gives each sentence one vector: `rms(sum over w of h[w])`.

    The states are summed, since the last one has all but forgotten the first word. Its arguments,
    weights and `call` are those of `Encoder`.

    Example:
        >>> from qa_models.babi.layers import TokenEmbedding
        >>> sentences = np.array([[[4, 2, -1], [5, 6, 3]]])
        >>> read = SummingEncoder(8).read({"sentences": sentences}, TokenEmbedding(7, 3))
        >>> read["states"].shape
        TensorShape([1, 1, 8])
    """

    def read(
        self, inputs: dict[str, Tensor], embed: Callable[[Tensor], Tensor]
    ) -> dict[str, Tensor]:
        """Reads `sentences`. The question's vector is the context, and the rest are the states."""
        sentences = inputs["sentences"]
        batch, story, words = ops.shape(sentences)
        ids = ops.reshape(sentences, (batch * story, words))
        states = self(embed(ids), ids != PAD)  # (batch * story, words, units)
        sums = ops.sum(states * ops.cast(ids != PAD, states.dtype)[:, :, None], axis=1)
        sums = ops.reshape(rms(sums), (batch, story, self.units))
        return {"context": sums[:, 0], "states": sums[:, 1:], "real": sentences[:, 1:, 0] != PAD}
