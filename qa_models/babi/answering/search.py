"""Decoding: a beam search, which at width 1 is the report's greedy decoder."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from qa_models.babi.text.tokens import BOS, EOS

if TYPE_CHECKING:
    from qa_models.babi.answering.forward import StoryForward


class Hypothesis(NamedTuple):
    """The tokens between BOS and EOS, and the probability that the decoder writes just those."""

    ids: tuple[int, ...]
    probability: float


def beam_search(
    forward: StoryForward,
    inputs: dict[str, np.ndarray],
    limits: np.ndarray,
    width: int,
    must_write: np.ndarray | bool = False,
) -> list[list[Hypothesis]]:
    """Returns up to `width` hypotheses for each example, likeliest first.

    Args:
        forward: The network.
        inputs: The encoder's inputs.
        limits: How many tokens each example may write after BOS.
        width: The beam's width.
        must_write: Whether each example's answer may not be empty.
    """
    batch = len(limits)
    encoded, state = forward.start(inputs)
    encoded = {name: np.repeat(array, width, axis=0) for name, array in encoded.items()}
    state = np.repeat(state, width, axis=0)  # (batch * width, layers, units)
    # Every target opens with BOS, so the first step has nothing to choose.
    previous, first_step = np.tile(np.array([EOS, BOS], np.int32), (batch * width, 1)), 0
    totals = np.full((batch, width), -np.inf)
    totals[:, 0] = 0
    written = np.zeros((batch, width, 0), np.int32)
    ended = np.zeros((batch, width), bool)
    examples = np.arange(batch)[:, None]

    while not ended.all():
        logits, state, _ = forward.decode(encoded, previous, state, first_step)
        first_step += previous.shape[1]
        gains = _log_softmax(logits[:, -1]).reshape(batch, width, -1)
        gains[:, :, BOS] = gains[ended] = -np.inf
        gains[ended, EOS] = 0
        if not written.size:
            gains[np.broadcast_to(must_write, batch), :, EOS] = -np.inf
        options = (totals[:, :, None] + gains).reshape(batch, -1)
        chosen = np.argsort(-options, axis=1, kind="stable")[:, :width]
        parents, tokens = np.divmod(chosen.astype(np.int32), gains.shape[2])
        totals = options[examples, chosen]
        written = np.concatenate([written[examples, parents], tokens[:, :, None]], axis=2)
        ended = (tokens == EOS) | np.isinf(totals) | (written.shape[2] >= limits[:, None])
        state = state[(examples * width + parents).ravel()]
        previous = tokens.reshape(-1, 1)

    return [
        [
            Hypothesis(tuple(ids[ids != EOS].tolist()), float(np.exp(total)))
            for ids, total in zip(beam, beam_totals, strict=True)
            if total != -np.inf
        ]
        for beam, beam_totals in zip(written, totals, strict=True)
    ]


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits.astype(np.float64) - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
