"""What both readers' packed batches have in common: hidden capitals, and the targets."""

from collections.abc import Sequence

import numpy as np

from qa_models.squad.config import SquadConfig
from qa_models.squad.text.features import CASE
from qa_models.squad.training import stacks
from qa_models.squad.training.training_set import Item
from qa_models.training.batches import Batch


def batch(
    inputs: dict[str, np.ndarray],
    items: Sequence[Item],
    kept: np.ndarray,
    config: SquadConfig,
    rng: np.random.Generator,
) -> Batch:
    """Hides some examples' capitals, and adds targets. Each adds two cross-entropies to the mean.

    Args:
        inputs: The packed inputs. A text's features are in two parts, as a `Stack` has them.
        items: The examples.
        kept: Whether each token of their passages is in the inputs.
        config: The run's settings.
        rng: The batch's generator.
    """
    caseless = np.flatnonzero(rng.random(len(items)) < config.caseless_share)
    for name, traits in inputs.items():
        if name.endswith("_traits"):
            traits[caseless[:, None], :, np.subtract(CASE, stacks.SHARED)] = 0
    targets = _labels(items, kept)
    if config.teacher:
        targets = _with_lessons(targets, items, kept, inputs["context_mask"], config.no_answer)
    return Batch(inputs, targets, np.full(targets.shape[:2], 1 / len(items), np.float32))


def _labels(items: Sequence[Item], kept: np.ndarray) -> np.ndarray:
    """Returns where each answer stands among the kept tokens. No answer is past the longest row."""
    lengths = np.array([len(item.context.words) for item in items])
    counts = stacks.totals(kept, lengths)
    spans = np.array([item.span or (0, 0) for item in items]) + stacks.starts(lengths)[:, None]
    labels = np.flatnonzero(kept).searchsorted(spans, "right") - 1 - stacks.starts(counts)[:, None]
    labels[[item.span is None for item in items]] = counts.max()
    return labels.astype(np.int32)


def _with_lessons(
    labels: np.ndarray, items: Sequence[Item], kept: np.ndarray, mask: np.ndarray, no_answer: bool
) -> np.ndarray:
    """Returns each class's share of each target: `(batch, 2, classes)`.

    It is the label, mixed with the teacher's softmax over the kept tokens and no answer.
    """
    own = [
        item.lesson.logits if item.lesson else np.zeros((2, len(item.context.words)), np.float16)
        for item in items
    ]
    logits = stacks.spread(np.hstack(own).T[kept].astype(np.float32), mask)
    logits[~mask] = -np.inf
    logits = np.pad(logits.transpose(0, 2, 1), [(0, 0), (0, 0), (0, int(no_answer))])
    chances = np.exp(logits - logits.max(axis=2, keepdims=True))
    chances /= chances.sum(axis=2, keepdims=True)
    weights = np.array([item.lesson.weight if item.lesson else 0 for item in items], np.float32)
    labelled = labels[:, :, None] == np.arange(chances.shape[2])
    return labelled + weights[:, None, None] * (chances - labelled)
