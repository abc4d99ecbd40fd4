"""Deals the training examples into the small reader's batches."""

import functools
import itertools

import numpy as np

from qa_models.encoders.vectors import MAX_WORD_CHARACTERS, PieceVectors, WordVectors
from qa_models.squad.config import SquadConfig
from qa_models.squad.training import crops, packing, stacks
from qa_models.squad.training.lexicon import Lexicon
from qa_models.squad.training.training_set import Item, TrainingSet
from qa_models.training import batches
from qa_models.training.batches import Batch

_MAX_CONTEXT_TOKENS = 766  # Longer passages are always cropped to this, which bounds memory.


class ReaderBatches:
    """Makes an epoch's batches, packed: where vectors are of word pieces, it sends their ids."""

    def __init__(self, examples: TrainingSet, vectors: WordVectors, config: SquadConfig) -> None:
        self._examples, self._vectors, self._config = examples, vectors, config
        contexts = [min(len(item.context.words), _MAX_CONTEXT_TOKENS) for item in examples.items]
        questions = [len(item.question.words) for item in examples.items]
        self._lengths = np.array([contexts, questions])
        self._lexicon = None
        if isinstance(vectors, PieceVectors):
            self._lexicon = Lexicon(examples, functools.partial(_split, vectors))

    def plan(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Deals examples whose passages and questions are both of like length into batches."""
        chosen = self._examples.epoch(rng)
        plan = batches.plan(self._lengths[:, chosen], self._config.batch_size, rng, per_doubling=4)
        return [chosen[batch] for batch in plan]

    def collate(self, indices: np.ndarray, rng: np.random.Generator) -> Batch:
        """Returns the batch of these examples."""
        config = self._config
        length = config.crop_tokens if rng.random() < config.crop_share else _MAX_CONTEXT_TOKENS
        length = min(length, self._lengths[0, indices].max())
        draws = [_draw(self._examples.draw(i, rng), length, rng) for i in indices.tolist()]
        items = [draw.item for draw in draws]
        contexts, questions = stacks.pairs([i.context for i in items], [i.question for i in items])
        costs, room = np.ones(len(contexts.sentences), int), np.full(len(items), length)
        kept = crops.keep(draws, contexts, costs, room)
        width = questions.lengths.max()
        if config.stepwise_match:  # XLA compiles its loop for each length.
            width = batches.padded_length(width)
        inputs = self._inputs("context", items, contexts, kept)
        every = np.ones(len(questions.sentences), bool)
        inputs |= self._inputs("question", items, questions, every, width)
        return packing.batch(inputs, items, kept, config, rng)

    def _inputs(
        self,
        name: str,
        items: list[Item],
        stack: stacks.Stack,
        kept: np.ndarray,
        width: int | None = None,
    ) -> dict[str, np.ndarray]:
        """Packs the kept tokens of the contexts or of the questions."""
        texts, stack = [getattr(item, name) for item in items], stack.part(kept)
        mask = stacks.filled(stack.lengths, width)
        inputs = {f"{name}_mask": mask}
        by_token = {f"{name}_shared": stack.shared, f"{name}_traits": stack.traits}
        if self._lexicon:
            inputs[f"{name}_ids"], by_token[f"{name}_counts"] = self._lexicon(texts).part(kept)
        else:
            words = itertools.chain.from_iterable(text.words for text in texts)
            by_token[name] = self._vectors.embed(list(itertools.compress(words, kept)))
        return inputs | {key: stacks.spread(values, mask) for key, values in by_token.items()}


def _draw(item: Item, length: int, rng: np.random.Generator) -> crops.Draw:
    unanswerable = item.example is not None and item.example.unanswerable
    anchor = crops.decoy(item, rng) if unanswerable else item.span
    too_long = len(item.context.words) > length
    return crops.Draw(item, anchor, crops.luck(item, rng if too_long else None))


def _split(vectors: PieceVectors, words: list[str]) -> list[list[int]]:
    return vectors.pieces([word[:MAX_WORD_CHARACTERS] for word in words])
