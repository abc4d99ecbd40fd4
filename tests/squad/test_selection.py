import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from qa_models.squad.careful import selection

SENTENCES = np.arange(2_000) // 20


def choose(chances, paragraphs=None):
    """Returns the sentences of each rereading, for a skim with these chances at these tokens.

    With `paragraphs`, the passage counts as long.
    """
    pointer, pieces = np.full((2, len(SENTENCES)), 1e-9), np.ones(len(SENTENCES), int)
    pointer[:, list(chances)] = list(chances.values())
    if paragraphs is None:
        chosen = selection.choose(pointer, SENTENCES, pieces, room=100)
    else:
        chosen = selection.excerpts(pointer, SENTENCES, paragraphs, pieces, room=100)
    return [np.unique(SENTENCES[places]).tolist() for places in chosen]


def test_little_doubt_rereads_little_and_takes_the_sentence_before():
    (sentences,) = choose({1_005: 1.0})
    assert {49, 50} <= set(sentences)
    assert len(sentences) < 5


def test_far_apart_sentences_are_read_together():
    (sentences,) = choose({105: 0.5, 1_905: 0.5})
    assert {5, 95} <= set(sentences)


def test_much_doubt_rereads_more_up_to_the_budget():
    chosen = choose(dict.fromkeys(range(5, 2_000, 20), 0.01))
    assert [len(sentences) for sentences in chosen] == [5, 5, 5]


def test_far_apart_sentences_of_a_long_passage_are_read_apart_each_in_its_paragraph():
    assert choose({105: 0.4, 1_905: 0.6}, SENTENCES // 4) == [[92, 93, 94, 95], [4, 5, 6, 7]]


def test_an_excerpt_of_a_short_paragraph_takes_in_its_neighbours():
    assert choose({1_005: 1.0}, SENTENCES) == [[48, 49, 50, 51]]


def test_much_doubt_in_a_long_passage_rereads_four_excerpts_and_no_more():
    chosen = choose(dict.fromkeys(range(5, 2_000, 20), 0.01), SENTENCES * 0)
    assert [len(sentences) for sentences in chosen] == [5, 5, 5, 5]


@given(st.lists(st.tuples(st.integers(1, 12), st.integers(0, 30)), min_size=1, max_size=300))
def test_a_rereading_fits_however_long_the_sentences_and_words_are(tokens):
    pieces, marks = np.array(tokens).T
    sentences = np.cumsum(np.append(0, marks[1:] == 0))
    pointer = np.full((2, len(pieces)), 1 / len(pieces))
    for chosen in (
        selection.choose(pointer, sentences, pieces, 80),
        selection.excerpts(pointer, sentences, sentences // 2, pieces, 80),
    ):
        places = np.concatenate(chosen)
        assert len(places) == len(set(places)) > 0
        assert all(pieces[one].sum() <= 80 for one in chosen)
