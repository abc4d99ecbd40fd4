import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_models.babi.text import tokens
from qa_models.babi.text.tokens import UNKNOWN, Vocabulary
from qa_models.errors import InputError


def sentences(context):
    return [context[start:end] for start, end in tokens.sentence_spans(context)]


@pytest.mark.parametrize(
    "context",
    [
        "Ada ran home. Dev took the lamp.",
        "Ada ran home.Dev took the lamp.",
        "  Ada ran home.\r\n\r\n\tDev took\u00a0 the lamp. \r\n",
        "Ada ran home\nDev took the lamp",
        "Ada ran home. Dev took\nthe lamp.",
        "1 Ada ran home.\n2 Dev took the lamp.",
        "1 Ada ran home. 2 Dev took the lamp.",
        "1. Ada ran home.\r\n2. Dev took the lamp.\r\n",
        "1 Ada ran home.\n2 Where is Ada? \thome\t1\n3 Dev took the lamp.\n4 Where is it?",
        "7\tAda ran home.\n8 Where is Ada? home 7\n9\tDev took the lamp.",
        "1 Ada ran home. 2 Dev took the lamp. 3 Where is Ada?",
        "Ada ran home. Dev took the lamp. Where is Ada?",
        "Ada ran home. Where is Ada? home. Dev took the lamp.",
        "Where is Ada?\tAda ran home.\tDev took the lamp.",
        "Where is Ada?! Ada ran home. Who has it? Dev took the lamp.",
        "Ada ran home.\r\nWhere is Ada? \tat home\t1\r\nDev took the lamp.",
        "Ada ran home.\nWhere is Ada? Home.\nDev took the lamp\nWhat has he? lamp,cup 1 3",
        "Ada ran home. Dev took\nthe lamp.\nwhere is Ada?",
    ],
)
def test_a_story_reads_the_same_however_it_is_laid_out(context):
    read = [tokens.sentence_tokens(sentence) for sentence in sentences(context)]
    assert read == [["Ada", "ran", "home", "."], ["Dev", "took", "the", "lamp", "."]]


@pytest.mark.parametrize(
    "context",
    [
        "ada ran home\ndev took the lamp.",
        "ada ran home.\ndev took the lamp",
        "ada ran home\r\ndev took the lamp.\r\nwhere is ada?",
        "ada ran home\ndev took the lamp\nwhere is ada?",
        "ada ran\nhome. dev took\nthe lamp.",
    ],
)
def test_lower_case_lines_are_statements_unless_sentences_share_a_line(context):
    read = [" ".join(tokens.sentence_tokens(sentence)) for sentence in sentences(context)]
    assert read == ["ada ran home .", "dev took the lamp ."]


@pytest.mark.parametrize(
    "text", ["3 cats left.", "It is 3.5 metres.", "Ada billi hai ?.", 'Ada said "Who?"']
)
def test_a_number_or_a_stray_mark_does_not_cut_a_sentence(text):
    assert sentences(text) == [text]


@given(st.text("ab1 .?\n\r\t,_\u00e9\U0001f600"))
def test_every_token_has_the_span_of_its_text(context):
    for start, end in tokens.sentence_spans(context):
        spelled = [context[a:b] or "." for a, b in tokens.token_spans(context, (start, end))]
        assert spelled == tokens.sentence_tokens(context[start:end])


@given(st.text("abA .!\n\r\t,'"))
def test_statements_lose_nothing_but_white_space(context):
    assert "".join("".join(sentences(context)).split()) == "".join(context.split())


@pytest.mark.parametrize("answer", ["lamp", "lamp,kettle,violin", "bada kamra"])
def test_answers_are_spelled_as_in_the_files(answer):
    assert tokens.spell(tokens.tokenize(answer)) == answer


def test_an_accent_is_part_of_its_word_however_it_is_encoded():
    assert tokens.tokenize("Zoe\u0308 Zo\u00eb.") == ["Zo\u00eb", "Zo\u00eb", "."]


def test_a_word_in_another_case_takes_the_known_spelling():
    vocabulary = Vocabulary().extended(["the", "Ada", "The"], [])
    assert vocabulary.words[2:] == ("Ada", "The", "the")
    ids = [vocabulary.id(word) for word in ("ada", "ADA", "The", "the", "THE", "Zed")]
    assert ids == [2, 2, 3, 4, 4, UNKNOWN]


def test_vocabulary_is_saved_and_a_damaged_one_is_named(tmp_path):
    vocabulary = Vocabulary().extended(["Zo\u00eb"], ["Zo\u00eb"])
    vocabulary.save(tmp_path)
    assert Vocabulary.load(tmp_path) == vocabulary
    (tmp_path / "vocabulary.json").write_text('{"words": [')
    with pytest.raises(InputError, match=r"half-written: vocabulary\.json"):
        Vocabulary.load(tmp_path)


@pytest.mark.parametrize("answer", ["north-east", "3.5", "O'Brien", "10:30", "a,b", "a, b", "a b"])
def test_an_answer_is_written_as_it_was_in_training(answer, tmp_path):
    Vocabulary().extended([], [answer]).save(tmp_path)
    vocabulary = Vocabulary.load(tmp_path)
    assert vocabulary.write(tokens.tokenize(answer)) == answer


def test_a_stem_joins_a_word_s_endings_and_keeps_short_words_apart():
    assert tokens.stem("Bagicha") == tokens.stem("bagichey")  # A garden, and in a garden.
    assert tokens.stem("bhed") != tokens.stem("bhedia")  # A sheep and a wolf.
