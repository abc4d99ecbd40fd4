import numpy as np
import pytest

from qa_models.babi import _archive, _pipeline
from qa_models.babi._files import read_stories
from qa_models.babi._generator import generate
from qa_models.inputs._examples import Example, Reference

EXAMPLES = [
    Example("a", "Who?", "Ada ran.", (Reference("Ada"),)),
    Example("b", "Who?", "Ada ran.\nDev ran far.", (Reference("Ada,Dev"),)),
]
RNG = np.random.default_rng(0)


def collate(encoder, objective):
    """Returns the two examples' batch, and a function that spells rows of its ids."""
    vocabulary = _pipeline.build_vocabulary(EXAMPLES)
    training = _pipeline.TrainingSet(
        EXAMPLES, vocabulary, encoder=encoder, objective=objective, batch_size=2
    )
    words = [*vocabulary.words, "_"]
    batch = training.collate(np.arange(2), RNG)
    return batch, lambda rows: [" ".join(words[i] for i in row) for row in rows]


@pytest.mark.parametrize("task, size", [(1, 23), (2, 37), (3, 38), (4, 19), (5, 43)])
def test_vocabulary_has_the_size_that_the_report_gives(real_data, task, size):
    examples = read_stories(_archive.task_file(real_data("babi"), "en", task, "train"))
    assert len(_pipeline.build_vocabulary(examples)) == size


def test_a_batch_is_laid_out_as_in_the_report():
    batch, spell = collate("words", "answer")
    assert spell(batch.inputs["words"]) == [
        "<bos> Who ? Ada ran . <eos> _ _ _ _",
        "<bos> Who ? Ada ran . Dev ran far . <eos>",
    ]
    assert spell(batch.inputs["previous"])[1] == "<eos> <bos> Ada , Dev"
    assert spell(batch.targets)[1] == "<bos> Ada , Dev <eos>"
    np.testing.assert_allclose(batch.weights, np.array([[1, 1, 1, 0, 0], [1] * 5]) / 8)


def test_reversing_targets_the_whole_input_backwards():
    batch, spell = collate("words", "reverse")
    assert spell(batch.targets)[1] == "<bos> . far ran Dev . ran Ada ? Who <eos>"


def test_sentences_are_rows():
    batch, spell = collate("sentences", "answer")
    assert spell(batch.inputs["sentences"][0]) == ["Ada ran . _", "_ _ _ _"]
    assert spell(batch.inputs["question"]) == ["Who ? _ _"] * 2


def test_an_epoch_has_every_example_in_full_batches_of_few_shapes():
    examples = generate(3, "train", 205)
    training = _pipeline.TrainingSet(
        examples,
        _pipeline.build_vocabulary(examples),
        encoder="words",
        objective="answer",
        batch_size=10,
    )
    plan = training.plan(RNG)
    assert [len(indices) for indices in plan] == [10] * 21
    assert set(np.concatenate(plan)) == set(range(205))
    assert 1 < len({training.collate(i, RNG).inputs["words"].shape for i in plan}) <= 4


def test_a_bucket_is_added_only_where_it_saves_much_padding():
    assert list(_pipeline.bucket_edges(np.array([9] * 50 + [10] * 50 + [100]))) == [10, 100]


def test_one_long_story_is_not_batched_with_the_short_ones():
    encode = _pipeline.StoryEncoder(_pipeline.build_vocabulary(EXAMPLES))
    stories = [encode("Who?", "Ada ran. " * count) for count in (1, 500, 2)]
    assert list(_pipeline.batches_by_size(stories, "sentences", 100)) == [[0, 2], [1]]
