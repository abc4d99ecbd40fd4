import functools
import itertools

import numpy as np
import pytest

from qa_models.babi import EncoderDecoder
from qa_models.babi.answering.answerer import BabiAnswerer
from qa_models.babi.text.tokens import BOS, EOS
from qa_models.babi.training import pipeline
from qa_models.inputs.examples import Example, Reference

QUESTION, STORY = "Who ran?", "Ada ran. Dev sat."
VOCABULARY = pipeline.build_vocabulary([Example("", QUESTION, STORY, (Reference("Ada Dev"),))])
NUMBERS = " ".join(f"n{number} ran." for number in range(10_000))
SHAPES = {
    "report": {},
    "words": {"attention": True, "advancing": True},
    "memory": {"encoder": "memory", "heads": 1, "hops": 2, "stems": VOCABULARY.stems},
    "sentences": {"encoder": "sentences", "attention": True},
}


@functools.cache
def untrained(name, objective="answer", capped=False, ends=True):
    network = EncoderDecoder(len(VOCABULARY), hidden_size=6, **SHAPES[name])
    rng = np.random.default_rng(0)
    network.set_weights([rng.normal(scale=0.7, size=w.shape) for w in network.weights])
    if not ends:
        network.classifier.bias.assign(-99.0 * (np.arange(len(VOCABULARY)) == EOS))
    return BabiAnswerer(network, VOCABULARY, objective=objective, capped=capped)


@pytest.mark.parametrize("name", SHAPES)
def test_candidates_have_their_teacher_forced_probabilities_and_the_first_is_greedy(name):
    model = untrained(name)
    firsts = range(len(VOCABULARY))
    stories = model.encode([(QUESTION, STORY)]) * len(firsts)
    inputs = model.network.layout.inputs(stories)
    inputs["previous"] = np.array([[EOS, BOS, first] for first in firsts])
    odds = np.exp(model.network(inputs))
    p = odds / odds.sum(axis=-1, keepdims=True)
    p[:, :, BOS] = 0
    words = ("", "", *VOCABULARY.words[2:])
    expected = {"": p[0, 1, EOS]} | {
        f"{words[a]} {words[b]}".strip(): p[a, 1, a] * p[a, 2, b]
        for a, b in itertools.product(firsts[2:], firsts[1:])
    }
    a = p[0, 1].argmax()
    greedy = "" if a == EOS else f"{words[a]} {words[p[a, 2].argmax()]}".strip()

    candidates = model.candidates(QUESTION, STORY, top_k=6)
    assert candidates[0] == model.answer(QUESTION, STORY)
    assert (candidates[0].text, candidates[0].start) == (greedy, None)
    assert len({candidate.text for candidate in candidates}) == 6
    scores = [candidate.score for candidate in candidates]
    assert scores == sorted(scores, reverse=True)
    assert scores == pytest.approx([expected[c.text] for c in candidates], rel=1e-4)


@pytest.mark.parametrize("name", SHAPES)
def test_an_answer_is_the_same_alone_and_in_a_batch_with_a_long_story(name):
    model = untrained(name)
    pairs = [(QUESTION, STORY * 40), ("Who sat sat sat?", "Dev ran."), (QUESTION, STORY)]
    for pair, batched in zip(pairs, model.answer_batch(pairs), strict=True):
        alone = model.answer(*pair)
        assert (batched.text, batched.score) == (alone.text, pytest.approx(alone.score, rel=1e-4))
    assert model.answer_batch([]) == []


def test_case_numbering_and_missing_marks_do_not_change_the_answer():
    model = untrained("sentences")
    assert model.answer("who RAN", "1 ada ran\n2 dev sat") == model.answer(QUESTION, STORY)


def test_each_answer_notes_the_unknown_words_of_its_own_story_and_none_is_logged(caplog):
    pairs = [("Who swam?", "Zed swam. Zed ran."), (QUESTION, STORY), (QUESTION, "Zed ran.")]
    first, second, third = untrained("sentences").candidates_batch(pairs, top_k=2)
    note = "The model never saw these words, and reads them as blanks: "
    assert [answer.notes for answer in first] == [(note + "'swam', 'Zed'.",)] * 2
    assert (second[0].notes, third[0].notes) == ((), (note + "'Zed'.",))
    assert not caplog.text


def test_it_lists_the_words_that_it_knows():
    assert untrained("sentences").known_words == ("Ada", "Dev", "ran", "sat", "Who")


@pytest.mark.parametrize(
    "objective, capped, tokens",
    [("answer", True, 5), ("reverse", True, 50), ("reverse", False, 63)],
)
def test_decoding_stops_at_the_reports_caps_or_at_the_inputs_length(objective, capped, tokens):
    answer = untrained("report", objective, capped, ends=False).answer(QUESTION, STORY * 10)
    assert len(answer.text.split()) == tokens


@pytest.mark.parametrize(
    "name, pieces",
    [("words", ("Ada", "ran", ".", "Dev", "sat", ".")), ("sentences", ("Ada ran.", "Dev sat."))],
)
def test_explanation_has_a_row_for_each_token_written_over_the_users_text(name, pieces):
    context = "1 Ada ran.\r\n2  Dev sat."
    seen = untrained(name).explain(QUESTION, context)
    assert seen.question_tokens == ("Who", "ran", "?")
    assert seen.context_tokens == tuple(context[a:b] for a, b in seen.context_spans) == pieces
    written = untrained(name).answer(QUESTION, context).text
    assert " ".join(seen.attention_labels) == (written or "<eos>")
    assert seen.attention.shape == (len(seen.attention_labels), len(pieces))
    assert (seen.attention >= 0).all() and (seen.attention.sum(axis=1) <= 1.0001).all()


def test_a_model_without_attention_explains_with_no_rows():
    assert untrained("report").explain(QUESTION, STORY).attention.shape == (0, 6)


@pytest.mark.parametrize("name", ["sentences", "memory"])
def test_a_story_of_ten_thousand_sentences_is_read_whole(name):
    seen = untrained(name).explain(QUESTION, STORY * 5_000)
    assert seen.attention.shape[1] == 10_000 and np.isfinite(seen.attention).all()


def test_the_memory_explains_hop_by_hop():
    seen = untrained("memory").explain(QUESTION, STORY)
    assert (seen.attention_labels, seen.attention.shape) == (("hop 1", "hop 2"), (2, 2))
    assert ((seen.attention > 0) & (seen.attention <= 1)).all()


def test_the_memory_tells_unknown_names_apart_whatever_they_are():
    def score(asked, first, second):
        return untrained("memory").answer(f"{asked} ran?", f"{first} ran. {second} sat.").score

    assert score("Zed", "Zed", "Yul") == pytest.approx(score("Yul", "Yul", "Xan"), rel=1e-5)
    assert score("Zed", "Zed", "Yul") != pytest.approx(score("Yul", "Zed", "Yul"), rel=1e-5)


@pytest.mark.parametrize(
    "name, objective, context, cause",
    [
        ("sentences", "answer", "1 Who ran?\tAda\t1", "no statement"),
        ("sentences", "answer", STORY * 999 + "ran " * 999, "1,999,000 tokens.*limit is 1,000,000"),
        ("memory", "answer", NUMBERS, "10,004 different words.*limit.* is 6,666"),
        ("report", "reverse", STORY * 999, "5,997 tokens.*limit for reversing is 5,000"),
    ],
    ids=["only a question", "too much padding", "too many cells", "too long to reverse"],
)
def test_a_context_that_cannot_be_read_is_refused_with_the_limit(name, objective, context, cause):
    with pytest.raises(ValueError, match=cause):
        untrained(name, objective).check(QUESTION, context)
