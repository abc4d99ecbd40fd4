import numpy as np
import pytest

from qa_models.squad.encoding import read_question
from qa_models.squad.features import sentence_starts
from qa_models.squad.passages import Passage
from qa_models.squad.relevance import relevance


def by_sentence(context, question):
    passage = Passage(context)
    scores = relevance(passage.text, passage.tokens.paragraphs, read_question(question))
    scores = scores[sentence_starts(passage.text.sentences)]
    return scores - scores.min()


def test_a_rare_word_counts_in_its_sentence_and_less_in_those_beside_it():
    scores = by_sentence("Pumps hum. " * 3 + "Valves leak. " + "Pumps hum. " * 3, "Which valve")
    assert scores == pytest.approx(0.1 * np.log(8 / 1.5) * np.array([0, 0, 1, 2, 1, 0, 0]))


def test_a_word_that_every_sentence_has_favours_none():
    assert not by_sentence("Pumps hum. Pumps leak.", "Which pump").any()


def test_a_rare_word_counts_in_all_of_its_paragraph():
    scores = by_sentence("Valves leak. Pumps hum. Pumps hum.\n\nPumps hum.", "Which valve")
    assert scores[2] == pytest.approx(0.55 * np.log(3 / 1.5) / 2)
    assert scores[3] == 0


def test_the_questions_words_count_for_more_side_by_side():
    scores = by_sentence("A red valve leaks.\n\nA valve is red.", "Which red valve")
    assert scores == pytest.approx([0.25 * np.log(3 / 1.5), 0])
