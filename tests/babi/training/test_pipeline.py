import numpy as np
import pytest

from qa_models.babi import BabiConfig
from qa_models.babi.data import archive
from qa_models.babi.data.files import read_stories
from qa_models.babi.data.generator import generate
from qa_models.babi.text.layouts import SentenceLayout
from qa_models.babi.text.stories import StoryEncoder
from qa_models.babi.training import pipeline
from qa_models.inputs.examples import Example, Reference

EXAMPLES = [
    Example("a", "Who?", "Ada ran.", (Reference("Ada"),)),
    Example("b", "Who?", "Ada ran.\nDev ran far.", (Reference("Ada,Dev"),)),
]
RNG = np.random.default_rng(0)


def collate(**settings):
    """Returns the two examples' batch, and a function that spells rows of its ids."""
    vocabulary = pipeline.build_vocabulary(EXAMPLES)
    training = pipeline.StoryBatches([EXAMPLES], vocabulary, BabiConfig(**settings))
    words = [*vocabulary.words, "_"]
    batch = training.collate(np.arange(2), RNG)
    return batch, lambda rows: [" ".join(words[i] for i in row) for row in rows]


@pytest.mark.parametrize("task, size", [(1, 23), (2, 37), (3, 38), (4, 19), (5, 43)])
def test_vocabulary_has_the_size_that_the_report_gives(real_data, task, size):
    examples = read_stories(archive.task_file(real_data("babi"), "en", task, "train"))
    assert len(pipeline.build_vocabulary(examples)) == size


def test_a_batch_is_laid_out_as_in_the_report():
    batch, spell = collate()
    assert spell(batch.inputs["words"]) == [
        "<bos> Who ? Ada ran . <eos> _ _ _ _",
        "<bos> Who ? Ada ran . Dev ran far . <eos>",
    ]
    assert spell(batch.inputs["previous"])[1] == "<eos> <bos> Ada , Dev"
    assert spell(batch.targets)[1] == "<bos> Ada , Dev <eos>"
    np.testing.assert_allclose(batch.weights, np.array([[1, 1, 1, 0, 0], [1] * 5]) / 8)


def test_reversing_targets_the_whole_input_backwards():
    batch, spell = collate(objective="reverse")
    assert spell(batch.targets)[1] == "<bos> . far ran Dev . ran Ada ? Who <eos>"


def test_sentences_are_rows_after_the_question_and_each_word_has_the_cell_of_its_stem():
    batch, spell = collate(encoder="memory")
    sentences, cells, stems = (batch.inputs[name][0] for name in ("sentences", "cells", "stems"))
    assert spell(sentences) == ["Who ? _ _", "Ada ran . _", "_ _ _ _"]
    real = sentences >= 0
    np.testing.assert_array_equal(cells >= 0, real)
    vocabulary = pipeline.build_vocabulary(EXAMPLES)
    np.testing.assert_array_equal(stems[cells[real]], np.array(vocabulary.stems)[sentences[real]])


def test_forms_of_a_word_share_a_cell_even_when_one_is_unknown():
    encode = StoryEncoder(pipeline.build_vocabulary(generate(1, "train", 50)))
    cells = encode("orchards?", "Orchard Zed Yul zed.").cells
    assert cells[0] == cells[2] and cells[3] == cells[5] and len(set(cells)) == 5


def test_names_are_found_task_by_task_and_hidden_from_the_encoder_alone():
    tasks = [generate(1, "train", 100), generate(4, "train", 100)]
    vocabulary = pipeline.build_vocabulary(tasks[0] + tasks[1])
    training = pipeline.StoryBatches(tasks, vocabulary, BabiConfig(encoder="memory", hide_names=1))
    words = np.array(vocabulary.words)
    walks, maps = (set(words[names[vocabulary.stems]]) for names in training.hidden)
    # Directions are no names: a question asks "south" of a story that says only "north".
    assert maps == {"attic", "barn", "cellar", "library", "orchard", "studio"}
    assert walks == maps | {"Ada", "Bruno", "Carla", "Dev"}
    batch = training.collate(np.arange(8), RNG)
    sentences = batch.inputs["sentences"]
    assert not walks & set(words[sentences[sentences >= 0]])
    assert set(words[batch.targets[:, 1]]) <= maps


def test_a_word_that_decides_the_answer_is_no_name():
    asked = [("Where will {} go?", "tired", "bed"), ("Where will {} go?", "bored", "town")]
    asked += [("How is {}?", mood, mood) for mood in ("tired", "bored")]
    examples = [
        Example("1", question.format(name), f"{name} is {mood}.", (Reference(answer),))
        for name in ("Ada", "Bruno")
        for question, mood, answer in asked
    ]
    vocabulary = pipeline.build_vocabulary(examples)
    config = BabiConfig(encoder="memory", hide_names=1)
    (names,) = pipeline.StoryBatches([examples], vocabulary, config).hidden
    assert set(np.array(vocabulary.words)[names[vocabulary.stems]]) == {"Ada", "Bruno"}


def test_an_epoch_has_every_example_in_full_batches_of_few_shapes():
    examples = generate(3, "train", 205)
    config = BabiConfig(batch_size=10, epochs=1000)
    training = pipeline.StoryBatches([examples], pipeline.build_vocabulary(examples), config)
    plan = training.plan(RNG)
    assert [len(indices) for indices in plan] == [10] * 21
    weighed = [i[training.collate(i, RNG).weights.any(axis=1)] for i in plan]
    assert sorted(np.concatenate(weighed)) == list(range(205))
    assert 1 < len({training.collate(i, RNG).inputs["words"].shape for i in plan}) <= 4


@pytest.mark.parametrize("epochs, edges", [(1, [100]), (50, [10, 100]), (10_000, [9, 10, 100])])
def test_a_bucket_is_added_only_where_it_repays_its_compilation(epochs, edges):
    assert list(pipeline.bucket_edges(np.array([9] * 50 + [10] * 50 + [100]), epochs)) == edges


def test_one_long_story_is_not_batched_with_the_short_ones():
    encode = StoryEncoder(pipeline.build_vocabulary(EXAMPLES))
    stories = [encode("Who?", "Ada ran. " * count) for count in (1, 500, 2)]
    assert list(SentenceLayout().batches(stories, 100)) == [[0, 2], [1]]
