"""The bAbI network: an encoder of the story, and a recurrent decoder that writes the answer."""

from typing import Any

import keras
from keras import KerasTensor as Tensor
from keras import ops

from qa_models.babi._tokens import PAD
from qa_models.babi.layers import Decoder, Encoder, RecencyAttention, TokenEmbedding

# How far from its own step the decoder tells one word's place from the next.
_REACH = 2


@keras.saving.register_keras_serializable(package="qa_models.babi")
class EncoderDecoder(keras.Model):
    """The report's encoder-decoder, with optional attention. It is built when it is made.

    Args:
        vocabulary_size: How many tokens there are, BOS (0) and EOS (1) among them.
        encoder: "words" reads the question and the story as one sequence, and its last state is
            the context. "sentences" reads each alone: the question's last state is the context,
            and the decoder attends over the statements' last states.
        attention: Whether the decoder attends over the encoder's states.
        unit: "gru" or "plain".
        layers: Recurrent layers on each side.
        embedding_size: The width of a word's vector.
        hidden_size: The width of a state.
        one_hot: Whether fixed one-hot vectors take the place of learned ones.
        step_context: Whether every step of the decoder takes in the context.
        plain: Whether the layers use their plain form.

    Call arguments:
        inputs: A dict of ids, padded on the right with -1. An unknown word is -2.
            `previous`, `(batch, steps)`, is EOS and then the target without its last token.
            The "words" encoder takes `words`, `(batch, story)`. The others take `question`,
            `(batch, words)`, and `sentences`, `(batch, story, words)`.

    Returns:
        Logits for each step's token, `(batch, steps, vocabulary_size)`.

    Example:
        >>> network = EncoderDecoder(23, layers=2)
        >>> network({"words": np.array([[0, 7, 4, 1]]), "previous": np.array([[1, 0, 9]])}).shape
        TensorShape([1, 3, 23])
    """

    def __init__(
        self,
        vocabulary_size: int,
        *,
        encoder: str = "words",
        attention: bool = False,
        unit: str = "gru",
        layers: int = 1,
        embedding_size: int = 10,
        hidden_size: int = 40,
        one_hot: bool = False,
        step_context: bool = True,
        plain: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if encoder not in ("words", "sentences"):
            raise ValueError(f"encoder must be words or sentences, not {encoder!r}.")
        self._arguments = {
            "vocabulary_size": vocabulary_size,
            "encoder": encoder,
            "attention": attention,
            "unit": unit,
            "layers": layers,
            "embedding_size": embedding_size,
            "hidden_size": hidden_size,
            "one_hot": one_hot,
            "step_context": step_context,
            "plain": plain,
        }
        self.reads = encoder
        width = None if one_hot else embedding_size
        self.embedding = TokenEmbedding(vocabulary_size, width, name="embedding")
        self.encoder = Encoder(hidden_size, layers, unit, plain, name="encoder")
        self.decoder = Decoder(
            hidden_size, layers, unit, plain, step_context=step_context, name="decoder"
        )
        reach = _REACH if encoder == "words" else 0
        self.attention = RecencyAttention(reach, name="attention") if attention else None
        self.classifier = keras.layers.Dense(vocabulary_size, name="classifier")
        self.build()

    def build(self, inputs_shape: Any = None) -> None:
        if self.built:
            return
        vectors = self.embedding.compute_output_shape((None, None))
        states = (None, None, self.decoder.units)
        self.embedding.build((None, None))
        self.encoder.build(vectors)
        self.decoder.build(vectors, (None, self.encoder.units))
        if self.attention is not None:
            self.attention.build(states)
        self.classifier.build(states)

    def call(self, inputs: dict[str, Tensor]) -> Tensor:
        logits, _, _ = self.decode(self.encode(inputs), inputs["previous"])
        return logits

    def encode(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """Returns the `context`, `(batch, units)`, and for attention `states` and their mask."""
        if self.reads == "words":
            states, real = self._read(inputs["words"]), inputs["words"] != PAD
            context = states[:, -1]
        else:
            batch, story, words = ops.shape(inputs["sentences"])
            each = self._read(ops.reshape(inputs["sentences"], (batch * story, words)))[:, -1]
            states = ops.reshape(each, (batch, story, self.encoder.units))
            real = inputs["sentences"][:, :, 0] != PAD
            context = self._read(inputs["question"])[:, -1]
        if self.attention is None:
            return {"context": context}
        return {"context": context, "states": states, "real": real}

    def decode(
        self,
        encoded: dict[str, Tensor],
        previous: Tensor,
        state: Tensor | None = None,
        first_step: Tensor | int = 0,
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        """Runs the decoder over some steps, from the start or from an earlier call's state.

        Returns:
            The logits, the state to go on from, and any attention, `(batch, steps, story)`.
        """
        outputs, state = self.decoder(self.embedding(previous), encoded["context"], state)
        weights = None
        if self.attention is not None:
            outputs, weights = self.attention(
                outputs, encoded["states"], encoded["real"], first_step=first_step
            )
        return self.classifier(outputs), state, weights

    def _read(self, ids: Tensor) -> Tensor:
        return self.encoder(self.embedding(ids), ids != PAD)

    def compute_output_shape(self, inputs_shape: Any) -> Any:
        return (*inputs_shape["previous"], self.classifier.units)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | dict(self._arguments)
