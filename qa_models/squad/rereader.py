"""The network that rereads."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from qa_models.network import Network
from qa_models.squad import layers
from qa_models.squad.layers.functions import Tensor, project
from qa_models.squad.layers.stored_by_name import StoredByName
from qa_models.squad.text.features import FEATURES
from qa_models.storage import orders


@keras.saving.register_keras_serializable(package="qa_models")
class Rereader(Network, StoredByName):
    """A MiniLM under the small reader's pointer.

    It reads the same frozen table of word pieces as the small reader, so that one download serves
    both. That table is centred and its rows have one length. The network learns the centre and
    each piece's length, and starts them from the pretrained encoder's own table.

    Args:
        table_shape: The number of word pieces, and the size of their vectors.
        sizes: The arguments of `layers.MiniLM`.
        units: The size of the pointer's state.

    Call arguments:
        inputs: A dict. Sequences are padded on the right.
            "pieces": the vectors of `[CLS] question [SEP] context [SEP]`: `(batch, pieces, width)`.
            "piece_ids": their rows in the table: `(batch, pieces)`.
            "piece_features": the features of each piece's word: `(batch, pieces, 13)`.
            "segments": `(batch, pieces)`: 1 in the context and 0 before it.
            "piece_mask": `(batch, pieces)`, false at padding.
            "first_pieces", "last_pieces": where each context word's are: `(batch, context)`.
            "context_mask": `(batch, context)`, false at padding.

    Returns:
        Logits for the answer's first and last word: `(batch, 2, context + 1)`. The last class is
        for no answer, and its logit is 0.
    """

    stored_order = orders.REREADER

    def __init__(
        self, table_shape: Sequence[int], sizes: dict[str, int], units: int, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.table_shape, self.units = tuple(table_shape), units
        self.width = width = table_shape[1]
        self.sizes = dict(sizes)
        self.encoder = layers.MiniLM(**sizes, dtype=self.dtype_policy)
        self.first_state = keras.layers.Dense(units, "tanh", dtype=self.dtype_policy)
        self.head = keras.layers.Dense(width, "tanh", dtype=self.dtype_policy)
        self.head_score = keras.layers.Dense(1, dtype=self.dtype_policy)
        self.answer_pointer = layers.AnswerPointer(units, dtype=self.dtype_policy)

    def get_config(self) -> dict[str, Any]:
        own = {"table_shape": self.table_shape, "sizes": dict(self.sizes), "units": self.units}
        return super().get_config() | own

    def build(self, input_shape: Any = None) -> None:
        """Makes the weights from the sizes alone, so that a new network has them at once."""
        if self.built:
            return
        self.lengths = self.add_weight(self.table_shape[:1], "ones", name="lengths")
        self.centre = self.add_weight((self.width,), "zeros", name="centre")
        # Zero, so that the pretrained encoder starts on the input that it knows.
        self.marks = self.add_weight((FEATURES, self.width), "zeros", name="marks")
        for layer in self.encoder, self.answer_pointer:
            layer.build((None, None, self.width))
        for layer in self.first_state, self.head, self.head_score:
            layer.build((None, self.width))

    def call(self, inputs: dict[str, Tensor], training: bool = False) -> Tensor:
        features = ops.cast(inputs["piece_features"], self.compute_dtype)
        pieces = ops.cast(inputs["pieces"], self.compute_dtype)
        pieces = ops.reshape(pieces, (*ops.shape(pieces)[:2], self.width))  # A static width.
        lengths = ops.take(self.lengths, inputs["piece_ids"], axis=0) / self.width**0.5
        pieces = pieces * lengths[:, :, None] + self.centre + project(features, self.marks)
        states = self.encoder(pieces, inputs["segments"], inputs["piece_mask"])
        count = ops.shape(states)[1]
        ends = sum(
            ops.one_hot(inputs[name], count, dtype=states.dtype)
            for name in ("first_pieces", "last_pieces")
        )
        words = ops.matmul(ends / 2, states)  # (batch, context, width)
        whole = states[:, 0]  # [CLS]
        logits = self.answer_pointer(words, inputs["context_mask"], self.first_state(whole))
        # The pretrained head says how well the passage suits the question.
        logits = ops.cast(logits + self.head_score(self.head(whole))[:, :, None], "float32")
        return ops.pad(logits, [(0, 0), (0, 0), (0, 1)])
