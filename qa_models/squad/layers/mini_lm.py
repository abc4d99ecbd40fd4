"""The pretrained encoder that `careful` rereads with."""

from typing import Any

import keras
from keras import ops

from qa_models.squad.layers.elementwise import NORM_EPSILON
from qa_models.squad.layers.functions import Shape, Tensor
from qa_models.squad.layers.stored_by_name import StoredByName
from qa_models.squad.layers.transformer_block import TransformerBlock
from qa_models.storage import orders


@keras.saving.register_keras_serializable(package="qa_models")
class MiniLM(StoredByName):
    """A BERT encoder, such as MiniLM (Wang et al.), without its table of word pieces.

    Args:
        depth: The number of `TransformerBlock`s.
        heads: The attention heads in each.
        inner_units: The size of each one's feed-forward layer.
        max_pieces: The longest sequence that it has positions for.

    Call arguments:
        pieces: The pieces' vectors: `(batch, pieces, width)`.
        segments: `(batch, pieces)`: 0 in the first text and 1 in the second.
        piece_mask: `(batch, pieces)`, false at padding.

    Returns:
        `(batch, pieces, width)`.
    """

    stored_order = orders.MINI_LM

    def __init__(
        self, depth: int, heads: int, inner_units: int, max_pieces: int, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.depth = depth
        self.heads = heads
        self.inner_units = inner_units
        self.max_pieces = max_pieces
        self.norm = keras.layers.LayerNormalization(epsilon=NORM_EPSILON, dtype=self.dtype_policy)
        self.blocks = [
            TransformerBlock(heads, inner_units, dtype=self.dtype_policy) for _ in range(depth)
        ]

    def get_config(self) -> dict[str, Any]:
        names = "depth", "heads", "inner_units", "max_pieces"
        return super().get_config() | {name: getattr(self, name) for name in names}

    def build(self, pieces_shape: Shape) -> None:
        width = pieces_shape[-1]
        self.positions = self.add_weight((self.max_pieces, width), name="positions")
        self.segments = self.add_weight((2, width), name="segments")
        for layer in self.norm, *self.blocks:
            layer.build(pieces_shape)

    def call(self, pieces: Tensor, segments: Tensor, piece_mask: Tensor) -> Tensor:
        second = ops.cast(segments, pieces.dtype)[:, :, None]
        sequence = pieces + (1 - second) * self.segments[0] + second * self.segments[1]
        sequence = self.norm(sequence + self.positions[: ops.shape(pieces)[1]])
        for block in self.blocks:
            sequence = block(sequence, piece_mask)
        return sequence
