"""What the reader's recurrent layers have in common."""

from typing import Any

import keras

from qa_models.squad.layers import functions
from qa_models.squad.layers.functions import Tensor


class Recurrent(keras.layers.Layer):
    """A layer of LSTMs, with a plain form and a tuned form over the same weights."""

    def __init__(self, units: int, plain: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.plain = plain
        # XLA has no kernel for the fused LSTM, nor a gradient for the plain forms' open loops.
        self.supports_jit = False

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units, "plain": self.plain}

    def _new_lstm(self, input_width: int) -> keras.layers.LSTM:
        lstm = keras.layers.LSTM(self.units, return_sequences=True, dtype=self.dtype_policy)
        lstm.build((None, None, input_width))
        return lstm

    def _run(self, lstm: keras.layers.LSTM, sequence: Tensor) -> Tensor:
        """Returns the states. Padding is on the right, where it cannot reach a token's state."""
        if not functions.needs_plain(self.plain):
            from qa_models.squad.layers import fused_lstm

            if fused_lstm.wins(self.compute_dtype):
                return fused_lstm.fused_lstm(sequence, lstm.cell)
        return lstm(sequence)

    def _reverse(self, sequence: Tensor, mask: Tensor) -> Tensor:
        return functions.reverse_tokens(sequence, mask, functions.needs_plain(self.plain))
