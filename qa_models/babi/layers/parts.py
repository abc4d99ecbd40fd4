"""Small pieces that the memory's layers share."""

from typing import Any

import keras
from keras import KerasTensor as Tensor
from keras import ops


class Affine(keras.layers.Layer):
    """`x W + b` as one matrix product. `Dense` makes a batch of them, with a slower gradient."""

    def __init__(self, units: int, first_bias: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units, self.first_bias = units, first_bias

    def build(self, inputs_shape: Any) -> None:
        self.kernel = self.add_weight((inputs_shape[-1], self.units), name="kernel")
        start = keras.initializers.Constant(self.first_bias)
        self.bias = self.add_weight((self.units,), start, name="bias")

    def call(self, inputs: Tensor) -> Tensor:
        return ops.tensordot(inputs, self.kernel, 1) + self.bias


def affine(width: int, units: int, name: str, first_bias: float = 0.0) -> Affine:
    """Returns a built `Affine`."""
    layer = Affine(units, first_bias, name=name)
    layer.build((None, width))
    return layer


def rms(x: Tensor, floor: float = 0.01) -> Tensor:
    """Divides each vector by its root mean square. One far smaller than `floor` stays small."""
    return x * ops.rsqrt(ops.sum(x * x, axis=-1, keepdims=True) / x.shape[-1] + floor)


def join(*parts: Tensor) -> Tensor:
    """Sets vectors side by side."""
    return ops.concatenate(parts, axis=-1)
