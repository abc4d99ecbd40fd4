import re
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_models.squad.text import tokens as tokens_module
from qa_models.squad.text.features import FEATURES, OVERLAP, describe, relate
from qa_models.squad.text.tokens import has_tokens, tokenize


def text_of(string):
    return describe(tokenize(string))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("  Ada's\tbill:\r\n$1,200.50.", ["Ada", "'", "s", "bill", ":", "$", "1,200.50", "."]),
        ("cafe\u0301\u00a0noir", ["café", "noir"]),
        ("東京はbig", ["東", "京", "は", "big"]),
        ("ok👩\u200d🚀!", ["ok", "👩🚀", "!"]),
        ("x" * 90, ["x" * 40, "x" * 40, "x" * 10]),
        ("🇩🇪🇫🇷🇮", ["🇩🇪", "🇫🇷", "🇮"]),
        ("o\ufb03ce cer\xadtif\xad\n icate hy\ufffephen", ["office", "certificate", "hyphen"]),
        ("\ufeffze\u200bro\u2060 \u200e \x00 wi\u200ddth", ["zero", "width"]),
        ("Ada\u2019s \u201c\uff21\u201d \u22125", ["Ada", "'", "s", '"', "A", '"', "-", "5"]),
    ],
)
def test_text_splits_into_words_numbers_and_marks(text, words):
    assert tokenize(text).words == words


def test_latin_text_has_the_tokens_that_the_pattern_for_any_text_finds():
    characters = filter(tokens_module._LATIN_TEXT.fullmatch, map(chr, range(0x10000)))
    text = " ".join(f"{c} a{c}b 1{c}2.5{c} ({c}{c}), {c * 41}." for c in characters)
    text += " 1.2.3.4.5.6.7.8.9.10 " + "7" * 45 + ",5 a1.5 1.5a"
    quickly = tokenize(text)
    with mock.patch.object(tokens_module, "_LATIN_TEXT", re.compile("")):
        slowly = tokenize(text)
    assert len(quickly.words) > 10_000
    np.testing.assert_equal(vars(quickly), vars(slowly))


@given(st.text(st.characters() | st.sampled_from(" \r\n\u0301\u200d\u0600\xad\x1c\ud800.,1a東")))
def test_tokens_are_slices_in_order_and_leave_out_only_what_cannot_be_seen(text):
    tokens = tokenize(text)
    assert all(tokens.words)
    assert np.all(tokens.starts < tokens.ends)
    assert np.all(tokens.ends[:-1] <= tokens.starts[1:])
    gaps = zip([0, *tokens.ends], [*tokens.starts, len(text)], strict=True)
    assert not has_tokens("".join(text[a:b] for a, b in gaps))
    assert has_tokens(text) == bool(tokens.words)
    if tokens.words:
        assert np.isfinite(relate(describe(tokens), describe(tokens))).all()


def test_an_answer_that_ends_inside_a_token_takes_the_whole_token():
    tokens = tokenize("the old lighthouse keeper")
    assert tokens.covering(4, 13) == (1, 2)
    assert tokens.covering(4, 7) == (1, 1)


def test_a_stop_ends_a_sentence_unless_it_follows_an_initial():
    sentences = text_of("J. Smith left. it rained! Why?").sentences
    assert sentences.tolist() == [0, 0, 0, 0, 0, 1, 1, 1, 2, 2]


def test_features_mark_the_words_and_the_sentence_that_the_question_shares():
    context = text_of("Rain fell. Otters hunted fish.")
    features = relate(context, text_of("What do otters hunt")) > 0
    assert features.shape == (7, FEATURES)
    assert features[:, 0].tolist() == [0, 0, 0, 1, 0, 0, 0]  # the word
    assert features[:, 1].tolist() == [0, 0, 0, 1, 1, 0, 0]  # its stem
    assert features[:, 2].tolist() == [0, 0, 0, 1, 1, 0, 0]  # two in a row
    assert features[:, OVERLAP].tolist() == [0, 0, 0, 1, 1, 1, 1]


def test_a_blank_line_or_a_list_item_begins_a_sentence_and_a_wrapped_line_does_not():
    sentences = text_of("Care\r\n \r\nwipe the\nlid\n- rinse\n- dry").sentences
    assert sentences.tolist() == [0, 1, 1, 1, 2, 2, 3, 3]
