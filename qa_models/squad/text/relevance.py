"""Says which parts of a long passage are about the question.

A network reads one window at a time, so it cannot know which of the question's words are rare in
the passage as a whole. This gives it what a search engine would know.
"""

import itertools

import numpy as np

from qa_models.squad.text.features import Text

# All were chosen on whole validation articles.
_BY_REACH = {0: 0.1, 1: 0.1}  # By the sentences on each side that count too.
_WORDS_IN_PARAGRAPH, _PAIRS_IN_PARAGRAPH = 0.55, 0.25
_LONGEST_TITLE = 16  # Tokens


def relevance(passage: Text, paragraphs: np.ndarray, question: Text) -> np.ndarray:
    """Returns what to add to each token's logits: the rarity of the question's words near it.

    Args:
        passage: The whole passage.
        paragraphs: The number of each token's paragraph.
        question: The question.
    """
    sentences, paragraphs = _with_headings_joined(passage, paragraphs)
    by_sentence, by_paragraph = np.zeros(sentences[-1] + 1), np.zeros(paragraphs[-1] + 1)
    places = {stem: np.flatnonzero(passage.stems == stem) for stem in set(question.stems.tolist())}
    for found in places.values():
        held = np.bincount(sentences[found], minlength=len(by_sentence)) > 0
        for reach, weight in _BY_REACH.items():
            near = np.convolve(held, np.ones(2 * reach + 1))[reach:][: len(held)] > 0
            by_sentence += weight * _rarity(held) * near
        counts = np.bincount(paragraphs[found], minlength=len(by_paragraph))
        by_paragraph += _WORDS_IN_PARAGRAPH * _rarity(counts) * counts / (counts + 1)
    for first, second in set(itertools.pairwise(question.stems.tolist())):
        found = np.intersect1d(places[first] + 1, places[second], assume_unique=True)
        held = np.bincount(paragraphs[found], minlength=len(by_paragraph)) > 0
        by_paragraph += _PAIRS_IN_PARAGRAPH * _rarity(held) * held
    return by_sentence[sentences] + by_paragraph[paragraphs]


def _with_headings_joined(passage: Text, paragraphs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Numbers each token's sentence and paragraph, with a heading as the start of what follows it.

    A heading has a question's words, and the text below it has the answer. It is a paragraph with
    Markdown's mark, one that asks, or a short one with no full stop above one that is not.
    """
    begins = np.array([np.diff(each, prepend=-1) > 0 for each in (passage.sentences, paragraphs)])
    firsts = np.flatnonzero(begins[1])
    lasts = np.append(firsts[1:], len(paragraphs)) - 1
    opening, closing = (np.array([passage.words[i][0] for i in ends]) for ends in (firsts, lasts))
    marked = (opening == "#") | (closing == "?")
    titles = (lasts - firsts < _LONGEST_TITLE) & (closing != ".")
    begins[:, firsts[1:][marked[:-1] | (titles[:-1] & ~titles[1:])]] = False
    sentences, paragraphs = begins.cumsum(axis=1) - 1
    return sentences, paragraphs


def _rarity(counts: np.ndarray) -> float:
    """Returns BM25's weight for a word, given how often each part of the passage has it."""
    return float(np.log((len(counts) + 1) / (np.count_nonzero(counts) + 0.5)))
