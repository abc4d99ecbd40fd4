"""Deals the training examples into the rereader's batches."""

import numpy as np

from qa_models.squad.careful.pieces import MAX_QUESTION_PIECES, Pieces, fitting_words
from qa_models.squad.config import SquadConfig
from qa_models.squad.training import crops, packing, stacks
from qa_models.squad.training.lexicon import Lexicon, Split
from qa_models.squad.training.training_set import Item, TrainingSet
from qa_models.training.batches import Batch, plan

_WHOLE_PIECES = 240
_SHIFT = 0.6  # A crop's centre strays from the answer by up to this share of its length.


class RereaderBatches:
    """Makes an epoch's batches, packed: pieces have their ids, and not yet their vectors.

    The skimmer has seen these questions, so the sentences that it would choose are better than at
    test. They are chosen by rule instead, as the small reader's crops are.
    """

    def __init__(self, examples: TrainingSet, pieces: Pieces, config: SquadConfig) -> None:
        self._examples, self._config = examples, config
        self._lexicon = Lexicon(examples, pieces.split)
        self._first, self._separator = pieces.first, pieces.separator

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
        """Returns the batch of these examples. A crop shares its length with its question."""
        config = self._config
        length = config.crop_tokens if rng.random() < config.crop_share else config.reread_pieces
        length = length if indices[0] < self._examples.varied else _WHOLE_PIECES
        draws = [_draw(self._examples.draw(index, rng), rng) for index in indices.tolist()]
        items = [draw.item for draw in draws]
        texts = [item.context for item in items], [item.question for item in items]
        (contexts, questions), (read, asked) = stacks.pairs(*texts), map(self._lexicon, texts)
        taken = stacks.totals(asked.counts, questions.lengths)
        kept = crops.keep(draws, contexts, read.counts, np.maximum(length - taken, length // 2))
        if taken.max() > MAX_QUESTION_PIECES:
            each = np.split(asked.counts, questions.lengths.cumsum()[:-1])
            fits = np.concatenate(
                [np.isin(np.arange(len(one)), fitting_words(one)) for one in each]
            )
            questions, asked = questions.part(fits), asked.part(fits)
        inputs = self._inputs(contexts.part(kept), read.part(kept), questions, asked)
        return packing.batch(inputs, items, kept, config, rng)

    def _inputs(
        self, contexts: stacks.Stack, read: Split, questions: stacks.Stack, asked: Split
    ) -> dict[str, np.ndarray]:
        """Lays the rows out as `Pieces.to_inputs` does: `[CLS] question [SEP] context [SEP]`."""
        begins = stacks.totals(asked.counts, questions.lengths) + 2
        ends = begins + stacks.totals(read.counts, contexts.lengths)
        mask = stacks.filled(ends + 1)
        places = np.arange(mask.shape[1])
        segments = mask & (places >= begins[:, None])
        in_question = (places > 0) & (places < begins[:, None] - 1)
        in_context = segments & (places < ends[:, None])

        ids = mask * np.int32(self._separator)
        ids[:, 0], ids[in_question], ids[in_context] = self._first, asked.ids, read.ids
        inputs = {"piece_ids": ids, "piece_mask": mask, "segments": segments.astype(np.int32)}
        counts = np.concatenate([asked.counts, read.counts])
        word = np.zeros(mask.shape, np.intp)  # Row 0 of the features below is blank.
        word[in_question], word[in_context] = np.split(
            np.arange(1, len(counts) + 1).repeat(counts), [len(asked.ids)]
        )
        for name in "shared", "traits":
            features = [getattr(side, name) for side in (questions, contexts)]
            rows = np.concatenate([np.zeros_like(features[0][:1]), *features])
            inputs[f"piece_{name}"] = rows.take(word, axis=0)

        words = stacks.filled(contexts.lengths)
        counts = stacks.spread(read.counts, words)
        stops = (begins[:, None] + counts.cumsum(axis=1)).astype(np.int32)
        edges = {"first_pieces": (stops - counts) * words, "last_pieces": (stops - 1) * words}
        return inputs | edges | {"context_mask": words}


def _draw(item: Item, rng: np.random.Generator) -> crops.Draw:
    anchor = item.span or crops.decoy(item, rng)
    stray = rng.uniform(-_SHIFT, _SHIFT)
    return crops.Draw(item, anchor, crops.luck(item, rng), stray)
