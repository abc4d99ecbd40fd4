"""The report's GRU: equations 4 to 7."""

import keras
from keras import KerasTensor as Tensor
from keras import ops

from qa_models.babi.layers import scans
from qa_models.babi.layers.recurrence import Recurrence


@keras.saving.register_keras_serializable(package="qa_models")
class GatedRecurrence(Recurrence):
    """A layer of GRU units, whose reset comes before `U` and whose candidate has no bias.

    Args:
        units: The size of the state.
        plain: Whether to run the equations step by step, in place of the tuned form.

    Call arguments:
        inputs: `(batch, steps, width)`.
        real: An optional mask, `(batch, steps)`. A masked step keeps the state before it.
        state: The first state, `(batch, units)`. Zeros if left out.
        context: An optional `(batch, any width)`, whose `C c` every nonlinearity takes in.

    Returns:
        The state after each step, `(batch, steps, units)`.

    Example:
        >>> GatedRecurrence(8)(np.ones((2, 5, 3))).shape
        TensorShape([2, 5, 8])
    """

    nonlinearities, biases = 3, 2

    def step(self, x: Tensor, previous: Tensor, context: Tensor | None) -> Tensor:
        Wz, Wr, W = ops.split(self.W, 3, axis=1)
        Uz, Ur, U = ops.split(self.U, 3, axis=1)
        bz, br = ops.split(self.b, 2)
        cz, cr, c = (0.0,) * 3 if context is None else ops.split(context @ self.C, 3, axis=1)

        z = ops.sigmoid(x @ Wz + previous @ Uz + cz + bz)
        r = ops.sigmoid(x @ Wr + previous @ Ur + cr + br)
        g = ops.tanh(x @ W + (r * previous) @ U + c)
        return (1 - z) * previous + z * g

    def scan(self, projected: Tensor, keep: Tensor, state: Tensor) -> Tensor:
        return scans.gru_scan(projected, keep, state, ops.copy(self.U))
