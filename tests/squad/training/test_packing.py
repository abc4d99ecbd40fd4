"""A packed batch must give a network just what answering would."""

import dataclasses
import string

import numpy as np
import pytest
import tensorflow as tf
import tokenizers

from qa_models.encoders.vectors import PieceVectors, open_vectors
from qa_models.inputs.examples import Example, Reference
from qa_models.squad import SquadConfig
from qa_models.squad.careful.pieces import Pieces
from qa_models.squad.data.generator import generate
from qa_models.squad.text import encoding
from qa_models.squad.text.features import OVERLAP, relate
from qa_models.squad.training import crops
from qa_models.squad.training.batches import ReaderBatches
from qa_models.squad.training.careful_batches import RereaderBatches
from qa_models.squad.training.lexicon import Lexicon
from qa_models.squad.training.training_set import TrainingSet
from qa_models.squad.training.unpacking import Unpacker
from qa_models.training.feed import spec_of
from tests.training.test_gpu_graphs import float_ops_without_a_gpu_kernel, needs_cuda_build

SIGNS = string.ascii_lowercase + string.digits
PIECES = ["[UNK]", "[CLS]", "[SEP]", "the", *SIGNS, *(f"##{sign}" for sign in SIGNS)]
VECTORS = PieceVectors(
    tokenizers.Tokenizer.from_str(
        tokenizers.BertWordPieceTokenizer({p: row for row, p in enumerate(PIECES)}).to_str()
    ),
    np.random.default_rng(0).normal(size=(len(PIECES), 384)).astype(np.float16),
    "letters",
)


def example(question, context):
    return Example("", question, context, (Reference(context.split()[0], 0),))


# A pair of words must not be found across two rows, as "red fox" could be here.
EXAMPLES = [
    example("Who saw the red", "Ann saw it. The fox saw Ann. It was red"),
    example("fox or red fox? Foxes!", "fox red fox. Foxes saw the red foxes in 1999."),
    example("Nothing alike", "Zed"),
    example("Is \u0301 it?", "It is \u0301 antidisestablishmentarianism."),
    example("Why is the long one so long? " * 14, "Long ones are."),
]
PAIRS = [
    encoding.pair(encoding.read_question(one.context), encoding.read_question(one.question))
    for one in EXAMPLES
]


def collate(kind, vectors, examples=EXAMPLES, **settings):
    config = SquadConfig(reread_pieces=256, stepwise_match=False, **settings)
    batches = kind(TrainingSet(examples, config), vectors, config)
    return batches.collate(np.arange(len(examples)), np.random.default_rng(0))


def assert_same(inputs, expected):
    assert inputs.keys() == expected.keys()
    for name, array in expected.items():
        np.testing.assert_allclose(inputs[name].numpy(), array, atol=1e-6, err_msg=name)
        assert inputs[name].numpy().dtype == array.dtype


def unpacked(batch, vectors):
    return Unpacker(vectors)(tf.nest.map_structure(tf.constant, batch)).inputs


@pytest.mark.parametrize("vectors", [VECTORS, open_vectors("random", 8)], ids=["pieces", "words"])
def test_the_small_reader_trains_on_the_inputs_that_it_answers_from(vectors):
    inputs = unpacked(collate(ReaderBatches, vectors), vectors)
    assert_same(inputs, encoding.to_inputs(PAIRS, vectors))


def test_the_rereader_trains_on_the_inputs_that_it_answers_from():
    inputs = unpacked(collate(RereaderBatches, Pieces(VECTORS)), VECTORS)
    assert_same(inputs, Pieces(VECTORS).to_inputs(PAIRS))


@needs_cuda_build
def test_every_float_op_that_unpacks_has_a_gpu_kernel():
    unpack = tf.function(Unpacker(VECTORS).__call__, autograph=False)
    for batch in collate(ReaderBatches, VECTORS), collate(RereaderBatches, Pieces(VECTORS)):
        graph = unpack.get_concrete_function(spec_of(batch)).graph.as_graph_def()
        assert not float_ops_without_a_gpu_kernel(graph)


@pytest.mark.parametrize("reread", [False, True])
def test_a_cropped_example_takes_a_few_kilobytes(reread):
    kind, vectors = (RereaderBatches, Pieces(VECTORS)) if reread else (ReaderBatches, VECTORS)
    batch = collate(kind, vectors, generate()[0][:16], crop_share=1.0)
    assert sum(array.nbytes for array in batch.inputs.values()) / 16 < 5_000


def test_the_rereaders_crop_fits_its_length_and_holds_the_answer():
    context = " ".join(f"Box {n} has {name}." for n, name in enumerate(SIGNS)) + " Ask Zoe now."
    asked = Example("", "Who?", context, (Reference("Zoe", context.index("Zoe")),))
    inputs, targets, _ = collate(
        RereaderBatches, Pieces(VECTORS), [asked] * 8, crop_share=1.0, crop_tokens=20
    )
    assert 20 < inputs["piece_ids"].shape[1] <= 20 + 3
    for row, (first, last) in enumerate(targets):
        pieces = slice(inputs["first_pieces"][row, first], inputs["last_pieces"][row, last] + 1)
        assert [PIECES[id_] for id_ in inputs["piece_ids"][row, pieces]] == ["z", "##o", "##e"]


def test_the_rereader_gets_a_teachers_logits_by_word_and_none_at_padding():
    config = SquadConfig(reread=True, teacher="any", teacher_weight=1)
    logits = [np.zeros((2, len(pair.context)), np.float16) for pair in PAIRS[:3]]
    examples = TrainingSet(EXAMPLES[:3], config, logits=logits)
    batches = RereaderBatches(examples, Pieces(VECTORS), config)
    inputs, targets, _ = batches.collate(np.arange(3), np.random.default_rng(0))
    assert targets.shape == (3, 2, inputs["context_mask"].shape[1] + 1)
    assert targets[2, 0].tolist() == [0.5] + [0] * (targets.shape[2] - 2) + [0.5]  # "Zed", or none.


def test_a_text_that_was_not_in_the_training_set_is_split_too():
    lexicon = Lexicon(TrainingSet(EXAMPLES, SquadConfig()), VECTORS.pieces)
    ids, counts = lexicon([encoding.read_question("the ox")])
    assert ([PIECES[id_] for id_ in ids], counts.tolist()) == (["the", "o", "##x"], [1, 2])


def test_a_decoy_is_in_the_sentence_most_like_the_question():
    examples = [dataclasses.replace(e, answers=(), unanswerable=True) for e in generate()[0][:20]]
    for item in TrainingSet(examples, SquadConfig()).items:
        overlap = relate(item.context, item.question)[:, OVERLAP]
        assert overlap[crops.decoy(item, np.random.default_rng(0))[0]] == overlap.max()
