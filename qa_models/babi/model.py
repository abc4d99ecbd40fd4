"""The bAbI network: an encoder of the story, and a recurrent decoder that writes the answer."""

import json
from collections.abc import Sequence
from typing import Any

import keras
from keras import KerasTensor as Tensor
from keras import ops

from qa_models.babi.layers import (
    Copier,
    Decoder,
    Encoder,
    MemoryHops,
    RecencyAttention,
    SentenceEncoder,
    SummingEncoder,
    TokenEmbedding,
)
from qa_models.babi.layers.parts import Affine, join
from qa_models.babi.text.layouts import LAYOUTS
from qa_models.babi.text.tokens import UNKNOWN
from qa_models.network import Network

_NEVER = -1e4  # A logit that leaves no probability.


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
        normalize_attention: Whether its weights sum to 1, with sharper gates on long stories.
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
        normalize_attention: bool = False,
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
        if encoder not in LAYOUTS:
            raise ValueError(f"encoder must be one of {', '.join(LAYOUTS)}, not {encoder!r}.")
        if encoder != "words" and attention != (encoder == "sentences"):
            raise ValueError("The sentences encoder needs attention, and the memory takes none.")
        arguments = {
            "vocabulary_size": vocabulary_size,
            "encoder": encoder,
            "attention": attention,
            "advancing": advancing,
            "normalize_attention": normalize_attention,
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
        self.layout = LAYOUTS[encoder]
        width = None if one_hot else embedding_size
        # Matching one word with another is learned late, or never, if the words start small.
        deviation = 1.0 if attention or encoder == "memory" else None
        self.embedding = TokenEmbedding(vocabulary_size, width, deviation, name="embedding")
        self.memory: Any = None  # Only the memory has these two.
        self.copier: Any = None
        match encoder:
            case "words":
                self.encoder = Encoder(hidden_size, layers, unit, plain, name="encoder")
            case "sentences":
                self.encoder = SummingEncoder(hidden_size, layers, unit, plain, name="encoder")
            case "memory":
                self.encoder = SentenceEncoder(hidden_size, roles, cell_size, name="encoder")
                self.memory = MemoryHops(hops, heads, plain, name="memory")
                stems = range(vocabulary_size) if stems is None else stems
                self.copier = Copier(cell_size, stems, name="copier")
        self.decoder = Decoder(
            hidden_size, layers, unit, plain, step_context=step_context, name="decoder"
        )
        self.attention = None
        if attention:
            self.attention = RecencyAttention(advancing, normalize_attention, name="attention")
        self.classifier = Affine(vocabulary_size, name="classifier")

    def build(self, inputs_shape: Any = None) -> None:
        if self.built:
            return
        *_, width = self.embedding.compute_output_shape(())
        states = (None, None, self.decoder.units)
        self.embedding.build((None, None))
        self.encoder.build((None, None, width))
        if self.memory is not None:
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
        each token's cell, `(batch, vocabulary_size, cell_size)`, as `cells`, the same by stem
        as `story_cells`, and the hops' `gates`, `(batch, hops, statements)`.
        """
        read = self.encoder.read(inputs, self.embedding)
        if self.memory is not None:
            x, statements = read["states"], read["real"]
            context, cells, gates = self.memory(x, read["picks"], read["cells"], statements)
            return {
                "context": context,
                "cells": self.copier.cells_by_token(cells, inputs["stems"]),
                "story_cells": cells,
                "gates": gates[:, :, 1:],
            }
        return {"context": read["context"]} if self.attention is None else read

    def with_unseen(
        self, encoded: dict[str, Tensor], stems: Tensor, is_name: Tensor
    ) -> dict[str, Tensor]:
        """Lets the memory copy a word that it never saw, as it copies a name that was hidden.

        `decode` then has one more token for each cell, after the vocabulary's own.

        Args:
            encoded: What `encode` returned.
            stems: The input of that name.
            is_name: Whether each token of the vocabulary is a name.
        """
        cells = ops.concatenate([encoded["cells"], encoded["story_cells"]], axis=1)
        names = ops.logical_and(is_name, stems[:, :1] >= 0)  # A row for each example.
        return encoded | {"cells": cells, "names": names, "unseen": stems > self.copier.stems.max()}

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
        known = ops.where(previous < self.classifier.units, previous, UNKNOWN)
        inputs, weights = self.embedding(known), None
        if self.memory is not None:
            tokens = ops.one_hot(previous, ops.shape(encoded["cells"])[1], dtype=inputs.dtype)
            inputs = join(inputs, tokens @ encoded["cells"])
        outputs, state = self.decoder(inputs, encoded["context"], state)
        if self.attention is not None:
            outputs, weights = self.attention(
                outputs, encoded["states"], encoded["real"], first_step=first_step
            )
        logits = self.classifier(outputs)
        if "unseen" in encoded:  # Such a word suits this step as well as the best name does.
            best = ops.max(ops.where(encoded["names"][:, None], logits, _NEVER), -1, keepdims=True)
            logits = join(logits, ops.where(encoded["unseen"][:, None], best, _NEVER))
        if self.memory is not None:
            logits += self.copier(outputs, encoded["cells"])
        return logits, state, weights

    def compute_output_shape(self, inputs_shape: Any) -> Any:
        return (*inputs_shape["previous"], self.classifier.units)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | json.loads(self._arguments)
