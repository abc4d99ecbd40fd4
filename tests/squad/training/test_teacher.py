"""Learning from a teacher. The Hugging Face model is a stand-in that needs no PyTorch."""

import dataclasses
import json
import sys

import numpy as np
import pytest
import tokenizers

import qa_models
from qa_models import squad
from qa_models.encoders.vectors import open_vectors
from qa_models.inputs.examples import Example, Reference
from qa_models.squad.data.sources import load_data
from qa_models.squad.text.tokens import tokenize
from qa_models.squad.training import hub_teacher, teacher
from qa_models.squad.training.batches import ReaderBatches
from qa_models.squad.training.training_set import TrainingSet

READER = "tests/formats/1/fast"
QUESTIONS = "tests/formats/1/questions.jsonl"
PIECES = ["[UNK]", "[CLS]", "[SEP]", "king", "##fisher"]
VECTORS = open_vectors("random", 8)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(teacher, "cache_folder", lambda: tmp_path / "cache")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "config.json").write_text('{"architectures": ["BertForQuestionAnswering"]}')
    (tmp_path / "model.safetensors").write_text("weights")
    return str(tmp_path)


@pytest.fixture
def seen(monkeypatch):
    """The windows given to a model whose logits are 9 at "kingfisher"'s ends, and 3 at [CLS]."""
    windows = []

    def forward(batch):
        windows.extend(batch)
        ids = np.array([np.pad(one.ids, (0, max(map(len, batch)) - len(one))) for one in batch])
        return np.stack([9.0 * (ids == end) + 3 * (ids == 1) for end in (3, 4)], axis=1)

    bert = tokenizers.BertWordPieceTokenizer({piece: row for row, piece in enumerate(PIECES)})
    loaded = hub_teacher.Loaded(tokenizers.Tokenizer.from_str(bert.to_str()), forward)
    monkeypatch.setattr(hub_teacher, "load", lambda name: loaded)
    return windows


@pytest.mark.parametrize("before", [0, 3, 370, 900])
def test_logits_land_on_our_tokens_and_are_measured_from_no_answer(folder, seen, before):
    context = "x " * before + "kingfisher " + "y " * 400 + "\ud800 1,000.5"
    (logits,) = teacher.logits_of(teacher.open_teacher(folder), [("kingfisher? " * 99, context)])
    assert max(map(len, seen)) == 384
    assert logits.shape == (2, len(tokenize(context).words))
    assert logits.argmax(axis=1).tolist() == [before, before]
    np.testing.assert_allclose(logits[:, before], 6, atol=0.01)
    assert (logits[:, :before] == -3).all() and (logits[:, before + 1 : -2] == -3).all()


def test_a_question_is_asked_once_until_the_weights_change(folder, seen, tmp_path):
    pairs = [("Who?", "A kingfisher."), ("What?", "A kingfisher.")]
    first = teacher.logits_of(teacher.open_teacher(folder), pairs[:1])
    both = teacher.logits_of(teacher.open_teacher(folder), pairs[::-1])
    assert len(seen) == 2
    np.testing.assert_array_equal(both[1], first[0])
    (tmp_path / "model.safetensors").write_text("others")
    teacher.logits_of(teacher.open_teacher(folder), pairs)
    assert len(seen) == 4


def test_a_damaged_cache_is_named(folder, seen, tmp_path):
    teacher.logits_of(teacher.open_teacher(folder), [("Who?", "Ann.")])
    (file,) = tmp_path.glob("cache/teachers/*")
    file.write_text("not a database " * 99)
    with pytest.raises(ValueError, match=rf"{file.name}.*delete the file"):
        teacher.logits_of(teacher.open_teacher(folder), [("Who?", "Ann.")])


def test_without_pytorch_it_says_what_to_install(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ValueError, match=r"pip install '\.\[teacher\]'"):
        teacher.logits_of(teacher.open_teacher(folder), [("Who?", "Ann.")])


def test_a_model_that_cannot_point_at_answers_is_refused(folder, tmp_path):
    (tmp_path / "config.json").write_text('{"architectures": ["BertModel"]}')
    with pytest.raises(ValueError, match="not a model that points at answers"):
        teacher.open_teacher(folder)
    with pytest.raises(ValueError, match="holds a babi model"):
        teacher.open_teacher("stories")


def test_a_readers_logits_give_the_chances_that_it_explains():
    pair = "Who keeps bees?", "Ines keeps bees. Omar keeps goats."
    (logits,) = teacher.logits_of(teacher.open_teacher(READER), [pair])
    weights = np.exp(logits[0].astype(float))
    expected = qa_models.load(READER).explain(*pair).start
    np.testing.assert_allclose(weights / (1 + weights.sum()), expected, rtol=0.02)


CONTEXT = "One two. Three four five. Six seven."
LOGITS = np.log([[1, 1, 1, 6, 2, 1, 1, 1, 1, 1], [1, 1, 1, 1, 1, 7, 1, 1, 1, 1]]).astype("f2")
LABELLED = Example("", "Which?", CONTEXT, (Reference("four", CONTEXT.index("four")),))
UNLABELLED = Example("", "Which?", CONTEXT)


def targets(example, logits=LOGITS, **settings):
    config = squad.SquadConfig(teacher="any", **{"no_answer": True} | settings)
    batches = ReaderBatches(TrainingSet([example], config, logits=[logits]), VECTORS, config)
    return batches.collate(np.array([0]), np.random.default_rng(0)).targets[0]


def test_a_crops_target_mixes_the_label_with_the_teachers_chances_for_the_kept_tokens():
    start, _ = targets(LABELLED, crop_share=1.0, crop_tokens=4, teacher_weight=0.25)
    taught = np.array([6, 2, 1, 1, 1]) / 11  # "Three four five ." and no answer.
    np.testing.assert_allclose(start, 0.25 * taught + [0, 0.75, 0, 0, 0], atol=1e-3)


def test_an_unlabelled_question_is_cropped_around_the_teachers_answer_and_is_all_its_own():
    start, end = targets(UNLABELLED, crop_share=1.0, crop_tokens=3, no_answer=False)
    np.testing.assert_allclose([start, end], np.array([[6, 2, 1], [1, 1, 7]]) / 9, atol=1e-3)


@pytest.mark.parametrize(
    ("example", "logits", "label"),
    [(LABELLED, LOGITS, [4, 4]), (UNLABELLED, LOGITS, [3, 5]), (UNLABELLED, LOGITS - 9, [10, 10])],
)
def test_a_varied_example_has_only_its_label_which_may_be_the_teachers(example, logits, label):
    np.testing.assert_array_equal(targets(example, logits, query_share=1.0), np.eye(11)[label])


@pytest.mark.parametrize(
    ("name", "text", "labelled"),
    [
        ("a.csv", "question,context\nWho?,Ann sang.\nWhat?,Ann sang.\n", 0),
        ("a.csv", "question,context,answer\nWho?,Ann sang.,Ann\nWhat?,Ann sang.,\n", 1),
        ("a.jsonl", '{"question": "Who?", "context": "Ann sang."}\n' * 2, 0),
        ("a.jsonl", '{"question": "Who?", "context": "Ann sang.", "answers": []}\n' * 2, 0),
    ],
)
def test_extra_questions_need_no_answers_with_a_teacher(tmp_path, name, text, labelled):
    (tmp_path / name).write_text(text)
    config = squad.SquadConfig(train_file=QUESTIONS, extra_file=tmp_path / name, teacher="any")
    data = load_data(config)
    assert data.extra == 2
    assert sum(bool(one.answers) for one in data.train[-2:]) == labelled
    assert not any(one.unanswerable for one in data.train[-2:])


def test_the_loss_of_a_shared_target_is_its_cross_entropy():
    network = squad.MatchLSTMReader(squad.SquadConfig(units=1, conditioned=False), 1)
    shares, logits = np.array([[[0.25, 0.75]]], "f"), np.log([[[1, 4]]]).astype("f")
    loss = network.compute_loss(y=shares, y_pred=logits)
    assert float(loss) == pytest.approx(-0.25 * np.log(0.2) - 0.75 * np.log(0.8))


@pytest.mark.slow
def test_a_run_learns_from_a_teacher_and_another_teacher_is_another_run(folder, seen, tmp_path):
    extra = tmp_path / "extra.jsonl"
    extra.write_text(json.dumps({"question": "Which bird?", "context": "It is a kingfisher."}))
    tiny = {"units": 2, "projection": 2, "top_layers": 0, "steps": 2, "vectors": "random"}
    config = dataclasses.replace(
        squad.PRESETS["fast"], train_file=QUESTIONS, extra_file=extra, teacher=folder, **tiny
    )
    metrics = squad.train(config, tmp_path / "run")
    assert len(seen) == metrics["questions"]["train"]
    with pytest.raises(ValueError, match="other data for 'teacher'"):
        squad.train(dataclasses.replace(config, teacher=READER), tmp_path / "run")
