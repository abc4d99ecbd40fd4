"""What the encoder and the decoder share: a stack of recurrent layers of one kind."""

from typing import Any

import keras

from qa_models.babi.layers.gated_recurrence import GatedRecurrence
from qa_models.babi.layers.plain_recurrence import PlainRecurrence


class Stack(keras.layers.Layer):
    """Holds `depth` recurrent layers, each of which reads the states of the one below."""

    def __init__(
        self, units: int, depth: int = 1, unit: str = "gru", plain: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        if unit not in ("gru", "plain"):
            raise ValueError(f"unit must be gru or plain, not {unit!r}.")
        self.units, self.depth, self.unit, self.plain = units, depth, unit, plain
        kind = GatedRecurrence if unit == "gru" else PlainRecurrence
        self.stack = [kind(units, plain, name=f"layer_{level}") for level in range(depth)]

    def _build_stack(self, width: int, context_shape: Any = None) -> None:
        for layer in self.stack:
            layer.build((None, None, width), context_shape)
            width = self.units

    def get_config(self) -> dict[str, Any]:
        own = {"units": self.units, "depth": self.depth, "unit": self.unit, "plain": self.plain}
        return super().get_config() | own
