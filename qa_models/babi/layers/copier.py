"""What lets the decoder write a word that it finds in the memory."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import KerasTensor as Tensor
from keras import ops

from qa_models.babi.layers.parts import Affine

_GAIN = 3  # A cell is only a few numbers between -1 and 1, so its scores would start faint.


@keras.saving.register_keras_serializable(package="qa_models")
class Copier(Affine):
    """Scores each token of the vocabulary by what its memory cell holds.

        score[t, v] = 3 (W h[t] + b) . cell[v]

    Args:
        units: The size of a cell.
        stems: The id of each token's stem.

    Call arguments:
        inputs: The decoder's states `h`, `(batch, steps, width)`.
        cells: What `cells_by_token` returns.

    Returns:
        What to add to the logits, `(batch, steps, vocabulary)`.

    Example:
        >>> copier = Copier(8, stems=[0, 1, 2, 2])
        >>> cells = copier.cells_by_token(ops.ones((1, 2, 8)), np.array([[2, 9]]))
        >>> copier(np.ones((1, 3, 32)), cells).shape
        TensorShape([1, 3, 4])
    """

    def __init__(self, units: int, stems: Sequence[int], **kwargs: Any) -> None:
        super().__init__(units, **kwargs)
        self.stems = np.array(stems, np.int32)

    def cells_by_token(self, cells: Tensor, stems: Tensor) -> Tensor:
        """Returns each token's cell, `(batch, vocabulary, units)`. Zeros if the story lacks it.

        Args:
            cells: `(batch, cells, units)`.
            stems: The stem that owns each, `(batch, cells)`.
        """
        links = ops.equal(self.stems[:, None], stems[:, None, :])  # (batch, vocabulary, cells)
        return ops.cast(links, cells.dtype) @ cells

    def call(self, inputs: Tensor, cells: Tensor) -> Tensor:  # type: ignore[override]
        return ops.einsum("btk,bvk->btv", _GAIN * super().call(inputs), cells)

    def compute_output_shape(self, inputs_shape: Any) -> Any:
        return (*inputs_shape[:2], len(self.stems))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units, "stems": self.stems.tolist()}
