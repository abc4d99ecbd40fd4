import dataclasses

import numpy as np
import pytest

from qa_models.encoders.vectors import open_vectors
from qa_models.inputs.examples import Example, Reference
from qa_models.squad import SquadConfig
from qa_models.squad.text.encoding import read_question
from qa_models.squad.training.batches import ReaderBatches
from qa_models.squad.training.restyle import restyle
from qa_models.squad.training.training_set import TrainingSet

VECTORS = open_vectors("random", 8)


def example(number, answer=None):
    facts = [f"Crate {k} holds item{number}x{k} and more." for k in range(12)]
    context, answer = " ".join(facts), answer or f"item{number}x{number} and"
    reference = Reference(answer, context.index(answer))
    return Example(str(number), f"What is in crate {number}?", context, (reference,), "depot")


def batch_of(examples, seed=0, **settings):
    config = SquadConfig(**settings)
    training_set = ReaderBatches(TrainingSet(examples, config), VECTORS, config)
    rng = np.random.default_rng(seed)
    (indices,) = training_set.plan(rng)
    return indices, training_set.collate(indices, rng)


@pytest.mark.parametrize("tokens", [2, 5, 20, 500])
def test_the_targets_point_at_the_answer_however_the_passage_is_cropped(tokens):
    examples = [example(number) for number in range(12)]
    indices, batch = batch_of(examples, crop_share=1.0, crop_tokens=tokens)
    assert batch.inputs["context"].shape[1] == min(tokens, 84)
    for index, context, (first, last) in zip(
        indices, batch.inputs["context"], batch.targets, strict=True
    ):
        expected = VECTORS.embed(examples[index].answers[0].text.split())
        np.testing.assert_array_equal(context[first : last + 1], expected)
    assert batch.weights.sum() == pytest.approx(2)


def test_a_distractor_lacks_the_answer_and_points_past_the_passage():
    indices, batch = batch_of([example(number) for number in range(12)], distractors=0.6)
    nowhere = (batch.targets == batch.inputs["context"].shape[1]).all(axis=1)
    assert 0 < nowhere.sum() < 12
    for index, context, wrong in zip(indices, batch.inputs["context"], nowhere, strict=True):
        holds = (context == VECTORS.embed([f"item{index}x{index}"])).all(axis=1).any()
        assert holds != wrong


def test_capitals_can_be_hidden():
    for share in (0, 1):
        _, batch = batch_of([example(0)], caseless_share=share)
        assert batch.inputs["context_traits"][:, :, :2].any() != share


def test_answers_past_the_cut_are_left_out():
    indices, batch = batch_of([example(number) for number in range(12)], cut_context=40)
    assert (len(indices), batch.inputs["context"].shape[1]) == (6, 40)
    with pytest.raises(ValueError, match="past the first 3 tokens"):
        batch_of([example(5)], cut_context=3)


def test_an_answer_that_ends_inside_a_word_is_widened():
    _, batch = batch_of([example(0, "holds ite")])
    assert batch.targets.tolist() == [[2, 3]]


def test_an_epoch_has_its_share_of_the_unanswerable_questions_and_they_point_nowhere():
    examples = [example(number) for number in range(12)]
    examples[4:] = [dataclasses.replace(e, answers=(), unanswerable=True) for e in examples[4:]]
    indices, batch = batch_of(examples, unanswerable_kept=0.5, crop_share=1.0, crop_tokens=5)
    assert len(indices) == 8
    assert (batch.targets == 5).all(axis=1).tolist() == (indices >= 4).tolist()


def test_search_finds_a_distractor_on_the_questions_subject_in_another_article():
    def about(subject, name):
        context = f"The {subject} belongs to {name}."
        answer = Reference(name, context.index(name))
        return Example(name, f"Who has the {subject}?", context, (answer,), name)

    examples = [about(f"crate{k}", f"N{k}") for k in range(60)]
    examples += [about("harp", f"Harper{k}") for k in range(6)]
    questions = TrainingSet(examples, SquadConfig(distractors=0.9, search_distractors=1))
    drawn = [questions.draw(60, np.random.default_rng(seed)) for seed in range(20)]
    assert any(item.span is None for item in drawn)
    assert all("harp" in item.context.words for item in drawn)


def test_a_joined_passage_keeps_its_answer_and_reads_as_one_text():
    questions = TrainingSet([example(number) for number in range(12)], SquadConfig(joined_share=1))
    drawn = [questions.draw(7, np.random.default_rng(seed)) for seed in range(12)]
    assert len({item.span for item in drawn}) > 1
    for _, context, (first, last), *_ in drawn:
        assert context.words[first : last + 1] == ["item7x7", "and"]
        assert len(context.words) > 84
        whole = read_question(" ".join(context.words).replace(" .", "."))
        for name in "lowers", "stems", "sentences", "traits":
            np.testing.assert_array_equal(getattr(context, name), getattr(whole, name))


def test_restyling_changes_the_text_and_keeps_the_answer_in_place():
    original = example(7)
    restyled = [restyle(original, np.random.default_rng(seed)) for seed in range(40)]
    for one in restyled:
        assert one.context[one.answers[0].start :].startswith(original.answers[0].text)
    assert any("\n- " in one.context for one in restyled)
    assert any(one.question != original.question for one in restyled)
