"""The bAbI network: an encoder of the story, and a recurrent decoder that writes the answer."""

import json
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import KerasTensor as Tensor
from keras import ops

from qa_models.babi.layers import (
    Decoder,
    Encoder,
    MemoryHops,
    RecencyAttention,
    SentenceEncoder,
    TokenEmbedding,
)
from qa_models.babi.layers.parts import Affine, join, rms
from qa_models.babi.tokens import PAD
from qa_models.network import Network

__all__ = ["EncoderDecoder"]

# Each encoder's inputs, with the number of axes that each has.
INPUTS = {
    "words": {"words": 2},
    "sentences": {"sentences": 3},
    "memory": {"sentences": 3, "cells": 3, "stems": 2},
}


@keras.saving.register_keras_serializable(package="qa_models")
class EncoderDecoder(Network):
    """The report's encoder-decoder, with attention or a memory. It is built when it is made.

    Args:
        vocabulary_size: How many tokens there are, BOS (0) and EOS (1) among them.
        encoder: "words" reads the question and the story as one sequence, and its last state is
            the context. "sentences" reads each alone and sums its states: the question's sum is
            the context, and the decoder attends over the statements' sums. "memory" makes hops
            over the sentences, with a cell for each stem, and the decoder can copy from the cells.
        attention: Whether the decoder attends over the encoder's states.
        advancing: Whether that attention moves back one place a step, for reversing.
        unit: "gru" or "plain".
        layers: Recurrent layers on each side.
        embedding_size: The width of a word's vector.
        hidden_size: The width of a state.
        one_hot: Whether fixed one-hot vectors take the place of learned ones.
        step_context: Whether every step of the decoder takes in the context.
        stems: For the memory, the id of each token's stem. By default each token has its own.
        hops: The memory's passes over the story.
        heads: Its gates in each direction.
        roles: How many words of a sentence a hop reads and writes.
        cell_size: The width of a cell.
        plain: Whether the layers use their plain form. It is not saved with the model.

    Call arguments:
        inputs: A dict of ids, padded on the right with -1. An unknown word is -2.
            `previous`, `(batch, steps)`, is EOS and then the target without its last token.
            The "words" encoder takes `words`, `(batch, story)`. The others take `sentences`,
            `(batch, story, words)`, with the question first. The memory also takes `stems`,
            `(batch, cells)`, the example's different stems, and `cells`, shaped like `sentences`,
            the place of each word's stem among them.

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
        advancing: bool = False,
        unit: str = "gru",
        layers: int = 1,
        embedding_size: int = 10,
        hidden_size: int = 40,
        one_hot: bool = False,
        step_context: bool = True,
        stems: Sequence[int] | None = None,
        hops: int = 4,
        heads: int = 4,
        roles: int = 4,
        cell_size: int = 8,
        plain: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if encoder not in INPUTS:
            raise ValueError(f"encoder must be one of {', '.join(INPUTS)}, not {encoder!r}.")
        if encoder != "words" and attention != (encoder == "sentences"):
            raise ValueError("The sentences encoder needs attention, and the memory takes none.")
        arguments = {
            "vocabulary_size": vocabulary_size,
            "encoder": encoder,
            "attention": attention,
            "advancing": advancing,
            "unit": unit,
            "layers": layers,
            "embedding_size": embedding_size,
            "hidden_size": hidden_size,
            "one_hot": one_hot,
            "step_context": step_context,
            "stems": None if stems is None else [int(stem) for stem in stems],
            "hops": hops,
            "heads": heads,
            "roles": roles,
            "cell_size": cell_size,
        }
        self._arguments = json.dumps(arguments)  # Keras would track a dict, and change its types.
        self.reads = encoder
        width = None if one_hot else embedding_size
        # Matching one word with another is learned late, or never, if the words start small.
        deviation = 1.0 if attention or encoder == "memory" else None
        self.embedding = TokenEmbedding(vocabulary_size, width, deviation, name="embedding")
        if encoder == "memory":
            self.stems = np.array(range(vocabulary_size) if stems is None else stems, np.int32)
            self.encoder = SentenceEncoder(hidden_size, roles, cell_size, name="encoder")
            self.memory = MemoryHops(hops, heads, plain, name="memory")
            self.copier = Affine(cell_size, name="copier")
        else:
            self.encoder = Encoder(hidden_size, layers, unit, plain, name="encoder")
        self.decoder = Decoder(
            hidden_size, layers, unit, plain, step_context=step_context, name="decoder"
        )
        self.attention = RecencyAttention(advancing, name="attention") if attention else None
        self.classifier = Affine(vocabulary_size, name="classifier")
        self.build()

    def build(self, inputs_shape: Any = None) -> None:
        if self.built:
            return
        *_, width = self.embedding.compute_output_shape(())
        states = (None, None, self.decoder.units)
        self.embedding.build((None, None))
        self.encoder.build((None, None, width))
        if self.reads == "memory":
            roles, size = self.encoder.roles, self.encoder.cell_size
            self.memory.build(states, (None, None, roles, None), (None, None, size))
            self.copier.build(states)
            width += size
        self.decoder.build((None, None, width), (None, self.encoder.units))
        if self.attention is not None:
            self.attention.build(states)
        self.classifier.build(states)

    def call(self, inputs: dict[str, Tensor], training: bool = False) -> Tensor:
        logits, _, _ = self.decode(self.encode(inputs), inputs["previous"])
        return logits

    def encode(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """Returns the `context`, `(batch, units)`, and whatever else the decoder reads.

        With attention that is the encoder's `states` and their mask, `real`. From the memory it is
        each token's cell, `(batch, vocabulary_size, cell_size)`, as `cells`, and the hops' `gates`,
        `(batch, hops, statements)`.
        """
        if self.reads == "memory":
            return self._remember(inputs["sentences"], inputs["cells"], inputs["stems"])
        if self.reads == "sentences":
            return self._read_sentences(inputs["sentences"])
        real = inputs["words"] != PAD
        states = self.encoder(self.embedding(inputs["words"]), real)
        attended = {} if self.attention is None else {"states": states, "real": real}
        return {"context": states[:, -1], **attended}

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
        inputs, weights = self.embedding(previous), None
        if self.reads == "memory":
            tokens = ops.one_hot(previous, self.classifier.units, dtype=inputs.dtype)
            inputs = join(inputs, tokens @ encoded["cells"])
        outputs, state = self.decoder(inputs, encoded["context"], state)
        if self.attention is not None:
            outputs, weights = self.attention(
                outputs, encoded["states"], encoded["real"], first_step=first_step
            )
        logits = self.classifier(outputs)
        if self.reads == "memory":
            logits += ops.einsum("btk,bvk->btv", 3 * self.copier(outputs), encoded["cells"])
        return logits, state, weights

    def _read_sentences(self, sentences: Tensor) -> dict[str, Tensor]:
        batch, story, words = ops.shape(sentences)
        ids = ops.reshape(sentences, (batch * story, words))
        states = self.encoder(self.embedding(ids), ids != PAD)  # (batch * story, words, units)
        # Summed, since the last state has all but forgotten the first word.
        sums = ops.sum(states * ops.cast(ids != PAD, states.dtype)[:, :, None], axis=1)
        sums = ops.reshape(rms(sums), (batch, story, self.encoder.units))
        return {"context": sums[:, 0], "states": sums[:, 1:], "real": sentences[:, 1:, 0] != PAD}

    def _remember(self, sentences: Tensor, places: Tensor, stems: Tensor) -> dict[str, Tensor]:
        _, story, _ = ops.shape(sentences)
        numbers = ops.arange(ops.shape(stems)[1], dtype=places.dtype)
        owners = ops.cast(places[:, :, :, None] == numbers, self.compute_dtype)
        statements = ops.logical_and(sentences[:, :, 0] != PAD, ops.arange(story) > 0)
        x, picks, cells = self.encoder(self.embedding(sentences), owners)
        context, cells, gates = self.memory(x, picks, cells, statements)
        # A token whose stem is not in the example gets zeros.
        links = ops.equal(self.stems[:, None], stems[:, None, :])  # (batch, vocabulary, cells)
        by_token = ops.cast(links, cells.dtype) @ cells
        return {"context": context, "cells": by_token, "gates": gates[:, :, 1:]}

    def compute_output_shape(self, inputs_shape: Any) -> Any:
        return (*inputs_shape["previous"], self.classifier.units)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | json.loads(self._arguments)
