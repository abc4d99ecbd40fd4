import numpy as np
import pytest

from qa_models.squad.answering.reading import Reading
from qa_models.squad.careful.reader import Rereading, mix
from qa_models.squad.text.encoding import read_question
from qa_models.squad.text.features import sentence_starts
from qa_models.squad.text.passages import PreparedPassage
from qa_models.squad.text.relevance import relevance


def by_sentence(context, question):
    passage = PreparedPassage(context)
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


def test_the_rereading_gets_the_bonus_that_the_skim_has():
    bonus = np.log([3.0, 1.0])
    pointer = np.array([[0.75, 0.25]] * 2)  # Equal logits, with that bonus.
    skim = Reading(PreparedPassage("a b"), "", None, pointer, np.zeros((1, 2)), bonus)
    mixed = mix(Rereading(skim, np.arange(2), np.zeros((2, 2))), 0.3)
    assert mixed.pointer == pytest.approx(pointer, abs=1e-4)


def test_the_questions_words_count_for_more_side_by_side():
    scores = by_sentence("A red valve leaks.\n\nA valve is red.", "Which red valve")
    assert scores == pytest.approx([0.25 * np.log(3 / 1.5), 0])


@pytest.mark.parametrize("heading", ["## Which valve?", "Which valve leaks?", "Valves", "# Valves"])
def test_the_text_below_a_heading_gains_as_much_as_the_heading(heading):
    scores = by_sentence(f"Pumps hum.\n\n{heading}\n\nThe red one.\n\nPumps hum.", "Which valve")
    assert scores[1] == scores[2] > scores[3] == scores[0]


def test_short_records_stay_apart():
    scores = by_sentence("Valve: red\n\nPump: blue\n\nFan: grey\n\nLid: black", "Which valve")
    assert scores[0] > scores[1] > scores[2] == 0
