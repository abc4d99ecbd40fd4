import numpy as np
import pytest

from qa_models.squad.encoding import read_question
from qa_models.squad.relevance import relevance


def by_sentence(passage, question):
    text = read_question(passage)
    return relevance(text, read_question(question))[
        np.flatnonzero(np.diff(text.sentences, 1, 0, -1))
    ]


def test_a_rare_word_counts_in_its_sentence_and_less_in_those_near_it():
    scores = by_sentence("Pumps hum. " * 5 + "Valves leak. " + "Pumps hum. " * 5, "Which valve")
    rarity = np.log(12 / 1.5)
    assert scores == pytest.approx(0.1 * rarity * np.array([0, 0, 1, 1, 2, 3, 2, 1, 1, 0, 0]))


def test_a_word_that_every_sentence_has_favours_none():
    assert np.ptp(by_sentence("Pumps hum. Pumps leak.", "Which pump")) == 0
