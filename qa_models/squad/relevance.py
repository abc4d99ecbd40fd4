"""Says which parts of a long passage are about the question.

A network reads one window at a time, so it cannot know which of the question's words are rare in
the passage as a whole. This gives it what a search engine would know.
"""

import numpy as np

from qa_models.squad.features import Text

# Both were chosen on whole validation articles.
_REACHES = 0, 1, 3  # Sentences on each side.
_WEIGHT = 0.1


def relevance(passage: Text, question: Text) -> np.ndarray:
    """Returns what to add to each token's logits: the rarity of the question's words near it."""
    count = int(passage.sentences[-1]) + 1
    scores = np.zeros(count)
    for stem in np.unique(question.stems):
        held = np.zeros(count, bool)
        held[passage.sentences[passage.stems == stem]] = True
        rarity = np.log((count + 1) / (held.sum() + 0.5))  # BM25's, with sentences as documents.
        for reach in _REACHES:
            scores += rarity * (np.convolve(held, np.ones(2 * reach + 1))[reach:][:count] > 0)
    return _WEIGHT * scores[passage.sentences]
