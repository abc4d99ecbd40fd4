"""The one table of word vectors that the encoder and the decoder share."""

from typing import Any

import keras
from keras import KerasTensor as Tensor
from keras import ops


@keras.saving.register_keras_serializable(package="qa_models")
class TokenEmbedding(keras.layers.Layer):
    """Maps ids of any shape to vectors. Negative ids (padding, unknown words) map to zeros.

    Args:
        vocabulary_size: How many ids there are.
        width: The size of a learned vector. None gives fixed one-hot vectors.
        deviation: That of the normal distribution that the vectors start from. None gives Keras's
            small uniform start.

    Example:
        >>> TokenEmbedding(23, 40)(np.array([[0, 5, 1, -1]])).shape
        TensorShape([1, 4, 40])
    """

    def __init__(
        self, vocabulary_size: int, width: int | None, deviation: float | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.vocabulary_size = vocabulary_size
        self.width = width
        self.deviation = deviation

    def build(self, ids_shape: Any) -> None:
        if self.width is not None:
            shape = (self.vocabulary_size, self.width)
            start = (
                keras.initializers.RandomNormal(0, self.deviation) if self.deviation else "uniform"
            )
            self.table = self.add_weight(shape, start, name="table")

    def call(self, ids: Tensor) -> Tensor:
        rows = ops.maximum(ids, 0)
        if self.width is None:
            vectors = ops.one_hot(rows, self.vocabulary_size)
        else:
            vectors = ops.take(self.table, rows, axis=0)
        return vectors * ops.cast(ids >= 0, vectors.dtype)[..., None]

    def compute_output_shape(self, ids_shape: Any) -> Any:
        return (*ids_shape, self.width or self.vocabulary_size)

    def get_config(self) -> dict[str, Any]:
        own = {"vocabulary_size": self.vocabulary_size, "width": self.width}
        return super().get_config() | own | {"deviation": self.deviation}
