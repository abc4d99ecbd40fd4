"""Decoding: a beam search, which at width 1 is the report's greedy decoder."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from qa_models.babi.model import INPUTS, EncoderDecoder
from qa_models.babi.tokens import BOS, EOS


class Hypothesis(NamedTuple):
    """The tokens between BOS and EOS, and the probability that the decoder writes just those."""

    ids: tuple[int, ...]
    probability: float


class Search:
    """Decodes with a network's present weights.

    Its two graphs take any shape and are traced once. XLA would compile for each new shape, which
    takes longer than decoding a whole test file.
    """

    def __init__(self, network: EncoderDecoder) -> None:
        def start(inputs: dict[str, tf.Tensor]) -> tuple[dict[str, tf.Tensor], tf.Tensor]:
            encoded = network.encode(inputs)
            return encoded, network.decoder.first_state(encoded["context"])

        ranks = INPUTS[network.reads]
        ids = {name: tf.TensorSpec([None] * rank, tf.int32) for name, rank in ranks.items()}
        self._start = tf.function(start, autograph=False).get_concrete_function(ids)
        encoded, state = tf.nest.map_structure(
            tf.TensorSpec.from_tensor, self._start.structured_outputs
        )
        previous, step = tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([], tf.int32)
        self._decode = tf.function(
            network.decode, input_signature=[encoded, previous, state, step], autograph=False
        )

    def best(
        self, inputs: dict[str, np.ndarray], limits: np.ndarray, width: int
    ) -> list[list[Hypothesis]]:
        """Returns up to `width` hypotheses for each example, likeliest first.

        Args:
            inputs: The encoder's inputs.
            limits: How many tokens each example may write after BOS.
            width: The beam's width.
        """
        batch = len(limits)
        started = self._start(tf.nest.map_structure(tf.constant, inputs))
        encoded, state = tf.nest.map_structure(lambda x: np.repeat(x, width, axis=0), started)
        encoded = tf.nest.map_structure(tf.constant, encoded)
        # Every target opens with BOS, so the first step has nothing to choose.
        previous, first_step = np.tile(np.array([EOS, BOS], np.int32), (batch * width, 1)), 0
        totals = np.full((batch, width), -np.inf)
        totals[:, 0] = 0
        written = np.zeros((batch, width, 0), np.int32)
        ended = np.zeros((batch, width), bool)
        examples = np.arange(batch)[:, None]

        while not ended.all():
            logits, state, _ = self._decode(encoded, previous, state, np.int32(first_step))
            first_step += previous.shape[1]
            gains = _log_softmax(logits.numpy()[:, -1]).reshape(batch, width, -1)
            gains[:, :, BOS] = gains[ended] = -np.inf
            gains[ended, EOS] = 0
            options = (totals[:, :, None] + gains).reshape(batch, -1)
            chosen = np.argsort(-options, axis=1, kind="stable")[:, :width]
            parents, tokens = np.divmod(chosen.astype(np.int32), gains.shape[2])
            totals = options[examples, chosen]
            written = np.concatenate([written[examples, parents], tokens[:, :, None]], axis=2)
            ended = (tokens == EOS) | np.isinf(totals) | (written.shape[2] >= limits[:, None])
            state = state.numpy()[(examples * width + parents).ravel()]
            previous = tokens.reshape(-1, 1)

        return [
            [
                Hypothesis(tuple(ids[ids != EOS].tolist()), float(np.exp(total)))
                for ids, total in zip(beam, beam_totals, strict=True)
                if total != -np.inf
            ]
            for beam, beam_totals in zip(written, totals, strict=True)
        ]

    def gates(self, inputs: dict[str, np.ndarray]) -> np.ndarray:
        """Returns where the memory's hops looked in one example, `(hops, statements)`."""
        encoded, _ = self._start(tf.nest.map_structure(tf.constant, inputs))
        return np.asarray(encoded["gates"])[0]

    def attention(self, inputs: dict[str, np.ndarray], ids: tuple[int, ...]) -> np.ndarray:
        """Returns where the decoder looked as it wrote one example's `ids`, `(tokens, story)`."""
        encoded, state = self._start(tf.nest.map_structure(tf.constant, inputs))
        previous = np.array([[EOS, BOS, *ids[:-1]]], np.int32)
        _, _, weights = self._decode(encoded, previous, state, np.int32(0))
        return np.asarray(weights)[0, 1:]


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits.astype(np.float64) - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
