"""Other readings of the bAbI report, for which `train-babi` has no flag.

Each changes every `EncoderDecoder` that is made or traced within its `with` block.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any
from unittest import mock

import numpy as np

from qa_models import babi
from qa_models.babi.text.tokens import EOS, PAD

_LONGEST_INPUT = 72  # Of task 1, with BOS and EOS. Most batches of ten would be about this long.


def torch_start() -> AbstractContextManager[Any]:
    """Starts the weights as Torch does: embeddings from N(0, 1), and the others small and even."""
    build = babi.EncoderDecoder.build

    def build_and_draw(network: Any, inputs_shape: Any = None) -> None:
        if network.built:
            return
        build(network, inputs_shape)
        bound = network.decoder.units**-0.5
        for weight in network.weights:
            if weight.name == "table":
                weight.assign(np.random.normal(size=weight.shape))
            else:
                weight.assign(np.random.uniform(-bound, bound, weight.shape))

    return mock.patch.object(babi.EncoderDecoder, "build", build_and_draw)


def unmasked() -> AbstractContextManager[Any]:
    """Pads inputs with EOS to one length, in training and in scoring, and reads the padding too."""
    from keras import ops

    encode = babi.EncoderDecoder.encode

    def pad_and_encode(network: Any, inputs: dict[str, Any]) -> dict[str, Any]:
        words = ops.pad(inputs["words"], [(0, 0), (0, _LONGEST_INPUT)], constant_values=PAD)
        words = words[:, :_LONGEST_INPUT]
        return encode(network, {"words": ops.where(words == PAD, EOS, words)})

    return mock.patch.object(babi.EncoderDecoder, "encode", pad_and_encode)


READINGS: dict[str, Callable[[], AbstractContextManager[Any]]] = {
    "torch-start": torch_start,
    "unmasked": unmasked,
}
