"""Deals the training examples into the small reader's batches."""

import numpy as np

from qa_models.encoders.vectors import WordVectors
from qa_models.squad.config import SquadConfig
from qa_models.squad.text import encoding
from qa_models.squad.text.features import CASE, OVERLAP
from qa_models.squad.training import crops
from qa_models.squad.training.training_set import Item, TrainingSet
from qa_models.training import batches
from qa_models.training.batches import Batch

_MAX_CONTEXT_TOKENS = 766  # Longer passages are always cropped to this, which bounds memory.


class ReaderBatches:
    """Makes an epoch's batches."""

    def __init__(self, examples: TrainingSet, vectors: WordVectors, config: SquadConfig) -> None:
        self._examples, self._vectors, self._config = examples, vectors, config
        contexts = [min(len(item.context.words), _MAX_CONTEXT_TOKENS) for item in examples.items]
        questions = [len(item.question.words) for item in examples.items]
        self._lengths = np.array([contexts, questions])

    def plan(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Deals examples whose passages and questions are both of like length into batches."""
        chosen = self._examples.epoch(rng)
        plan = batches.plan(self._lengths[:, chosen], self._config.batch_size, rng, per_doubling=4)
        return [chosen[batch] for batch in plan]

    def collate(self, indices: np.ndarray, rng: np.random.Generator) -> Batch:
        """Returns the batch of these examples. Each adds its two cross-entropies to the mean."""
        config = self._config
        length = config.crop_tokens if rng.random() < config.crop_share else _MAX_CONTEXT_TOKENS
        length = min(length, self._lengths[0, indices].max())
        cropped = [_crop(self._examples.draw(index, rng), length, rng) for index in indices]
        pairs, spans = zip(*cropped, strict=True)
        question_length = max(len(pair.question) for pair in pairs)
        if config.stepwise_match:  # XLA compiles its loop for each length.
            question_length = batches.padded_length(question_length)
        inputs = encoding.to_inputs(pairs, self._vectors, question_length)
        caseless = np.flatnonzero(rng.random(len(pairs)) < config.caseless_share)
        for name in "context_features", "question_features":
            inputs[name][caseless[:, None], :, CASE] = 0
        nowhere = (inputs["context"].shape[1],) * 2
        targets = np.array([span or nowhere for span in spans], np.int32)
        return Batch(inputs, targets, np.full(targets.shape, 1 / len(pairs), np.float32))


def _crop(
    item: Item, length: int, rng: np.random.Generator
) -> tuple[encoding.EncodedPair, crops.TokenSpan | None]:
    pair = encoding.pair(item.context, item.question)
    overlap = pair.context_features[:, OVERLAP]
    unanswerable = item.example is not None and item.example.unanswerable
    around = crops.decoy(overlap, rng) if unanswerable else item.span
    kept = crops.crop(item.context, overlap, around, length, rng)
    return pair.part(kept), crops.moved(item.span, kept)
