"""Deals the training examples into the rereader's batches."""

import numpy as np

from qa_models.squad.careful.pieces import Pieces
from qa_models.squad.config import SquadConfig
from qa_models.squad.text import encoding
from qa_models.squad.text.features import CASE, OVERLAP
from qa_models.squad.training import crops
from qa_models.squad.training.training_set import Item, TrainingSet
from qa_models.training.batches import Batch, plan

_WHOLE_PIECES = 240
_SHIFT = 0.6  # A crop's centre strays from the answer by up to this share of its length.


class RereaderBatches:
    """Makes an epoch's batches.

    The skimmer has seen these questions, so the sentences that it would choose are better than at
    test. They are chosen by rule instead, as the small reader's crops are.
    """

    def __init__(self, examples: TrainingSet, pieces: Pieces, config: SquadConfig) -> None:
        self._examples, self._pieces, self._config = examples, pieces, config

    def plan(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Shuffles. Whole passages are twice as long as crops, and get batches of half the size."""
        examples, size = self._examples, self._config.batch_size
        chosen = rng.permutation(examples.epoch(rng))
        cropped, whole = chosen[chosen < examples.varied], chosen[chosen >= examples.varied]
        batches = np.split(cropped, range(size, len(cropped), size))
        if not whole.size:
            return batches
        lengths = np.array([len(examples.items[index].context.words) for index in whole])
        batches += [whole[rows] for rows in plan(lengths, max(size // 2, 1), rng, per_doubling=6)]
        return [batches[index] for index in rng.permutation(len(batches))]

    def collate(self, indices: np.ndarray, rng: np.random.Generator) -> Batch:
        """Returns the batch of these examples. Each adds its two cross-entropies to the mean."""
        config = self._config
        length = config.crop_tokens if rng.random() < config.crop_share else config.reread_pieces
        length = length if indices[0] < self._examples.varied else _WHOLE_PIECES
        cropped = [self._crop(self._examples.draw(index, rng), length, rng) for index in indices]
        pairs, spans = zip(*cropped, strict=True)
        inputs = self._pieces.to_inputs(pairs)
        caseless = np.flatnonzero(rng.random(len(pairs)) < config.caseless_share)
        inputs["piece_features"][caseless[:, None], :, CASE] = 0
        nowhere = (inputs["context_mask"].shape[1],) * 2
        targets = np.array([span or nowhere for span in spans], np.int32)
        return Batch(inputs, targets, np.full(targets.shape, 1 / len(pairs), np.float32))

    def _crop(
        self, item: Item, length: int, rng: np.random.Generator
    ) -> tuple[encoding.EncodedPair, crops.TokenSpan | None]:
        """Keeps what fits into `length` pieces together with the question."""
        pair = encoding.pair(item.context, item.question)
        overlap, counts = pair.context_features[:, OVERLAP], self._pieces.counts(pair.context)
        room = self._pieces.room(pair.question, length)

        first, last = item.span or crops.decoy(overlap, rng)
        own = np.flatnonzero(np.isin(item.context.sentences, item.context.sentences[[first, last]]))
        shift = int(rng.uniform(-_SHIFT, _SHIFT) * max(room - counts[first : last + 1].sum(), 0))
        around = max(first + min(shift, 0), own[0]), min(last + max(shift, 0), own[-1])
        order = crops.by_worth(item.context, overlap, around, rng)
        order = order[np.argsort((order < first) | (order > last), kind="stable")]  # Answer first.
        kept = np.sort(order[: max(np.cumsum(counts[order]).searchsorted(room, "right"), 1)])
        return pair.part(kept), crops.moved(item.span, kept)
