"""The report's plain unit: equation 1."""

import keras
from keras import KerasTensor as Tensor
from keras import ops

from qa_models.babi.layers import scans
from qa_models.babi.layers.recurrence import Recurrence


@keras.saving.register_keras_serializable(package="qa_models")
class PlainRecurrence(Recurrence):
    """A layer of tanh units. Its arguments, shapes and masking are those of `GatedRecurrence`.

    Example:
        >>> PlainRecurrence(8)(np.ones((2, 5, 3))).shape
        TensorShape([2, 5, 8])
    """

    nonlinearities = biases = 1

    def step(self, x: Tensor, previous: Tensor, context: Tensor | None) -> Tensor:
        c = 0.0 if context is None else context @ self.C
        return ops.tanh(x @ self.W + previous @ self.U + c + self.b)

    def scan(self, projected: Tensor, keep: Tensor, state: Tensor) -> Tensor:
        return scans.tanh_scan(projected, keep, state, ops.copy(self.U))
