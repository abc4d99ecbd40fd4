"""A reader trained on the generated sample, as its users call it."""

import dataclasses
import shutil

import pytest
import tensorflow as tf

import qa_models
from qa_models import squad
from qa_models.encoders.vectors import open_vectors
from qa_models.squad.data.generator import generate
from qa_models.squad.data.metrics import score_answers
from qa_models.squad.layers import match_kernel
from qa_models.squad.text import passages
from qa_models.squad.text.tokens import tokenize
from qa_models.squad.training import fitting
from qa_models.storage import runs, writing

CONFIG = dataclasses.replace(
    squad.PRESETS["fast"],
    source="sample",
    units=16,
    projection=16,
    batch_size=32,
    learning_rate=0.02,
    steps=150,
)
DEV = generate()[1][:96]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader") / "run"
    squad.train(CONFIG, folder)
    return folder


@pytest.fixture(scope="module")
def reader(run):
    return qa_models.load(run)


def test_on_new_passages_it_beats_any_reader_that_ignores_the_question_by_20_f1(reader):
    answers = reader.answer_batch([(one.question, one.context) for one in DEV])
    # A blind reader gives one answer a passage. Let it take the best of the right answers.
    blind = 0
    for context in {one.context for one in DEV}:
        own = [one for one in DEV if one.context == context]
        guesses = [
            qa_models.Answer(a.text, 1, a.start, a.start + 1) for e in own for a in e.answers
        ]
        blind += len(own) * max(score_answers(own, [g] * len(own))["f1"] for g in guesses)
    assert score_answers(DEV, answers)["f1"] > blind / len(DEV) + 20


def test_each_answer_in_a_batch_is_what_it_would_be_alone(reader):
    pairs = [(one.question, one.context) for one in DEV[:40:8]]
    pairs.insert(2, (DEV[0].question, " ".join(one.context for one in DEV[::4])))
    for pair, answer in zip(pairs, reader.answer_batch(pairs), strict=True):
        alone = reader.answer(*pair)
        assert (answer.start, answer.end) == (alone.start, alone.end)
        assert answer.score == pytest.approx(alone.score, abs=1e-4)


def test_an_answer_is_found_deep_in_a_long_passage(reader):
    one, filler = DEV[0], "Nothing much happened then. " * 500
    near = reader.answer(one.question, one.context)
    far = reader.answer(one.question, f"{filler}{one.context} {filler}")
    assert (far.text, far.start) == (near.text, near.start + len(filler))


def test_a_passage_of_one_word_has_one_answer(reader):
    assert [answer.text for answer in reader.candidates("Where?", "Paris", 5, 0)] == ["Paris"]


def test_candidates_differ_do_not_overlap_and_come_best_first(reader):
    context = "Ada went to Paris. Bo went to Rome.\n\nOslo\n\nRome\n\nRome"
    answers = reader.candidates("Where?", context, top_k=50, min_score=0)
    scores = [answer.score for answer in answers]
    assert len({answer.text for answer in answers}) == len(answers) >= 3
    places = [place for answer in answers for place in range(answer.start, answer.end)]
    assert len(places) == len(set(places))
    assert scores == sorted(scores, reverse=True)
    assert reader.candidates("Where?", context, 50, min_score=scores[2]) == answers[:3]


def test_all_of_a_long_question_is_read(reader):
    question = "Well, well. " * 100 + "Who keeps bees?"
    assert reader.explain(question, "Ines does.").question_tokens[-2:] == ("bees", "?")


@pytest.mark.parametrize(
    "context",
    [
        "  two  spaces\tand\r\nline\u00a0ends ",
        "cafe\u0301 👩\u200d🚀 in 北京是首都",
        "\ud800 \x00",
        "x" * 100_000,
    ],
    ids=["spaces", "scripts", "broken", "unspaced"],
)
def test_an_answer_is_a_slice_of_the_passage(reader, context):
    answers = reader.candidates("Where is it?", context, min_score=0)
    assert answers
    for answer in answers:
        assert context[answer.start : answer.end] == answer.text == answer.text.strip()


@pytest.mark.parametrize(
    ("question", "context", "message"),
    [
        (" \n", "Paris", "question is empty"),
        ("Where?", "", "context is empty"),
        ("Where?", "\u200b\xad", "context is empty"),
        (None, "Paris", "question must be text"),
        ("why " * 5_000, "Paris", "limit is 2,000"),
    ],
    ids=["blank question", "empty context", "invisible context", "not text", "long question"],
)
def test_bad_input_is_named(reader, question, context, message):
    with pytest.raises(ValueError, match=message):
        reader.answer(question, context)
    with pytest.raises(ValueError, match=f"Pair 1: .*{message}"):
        reader.answer_batch([("Where?", "Paris"), (question, context)])


def test_the_explanation_agrees_with_the_answer(reader):
    one = DEV[0]
    seen, answer = (
        reader.explain(one.question, one.context),
        reader.answer(one.question, one.context),
    )
    starts, ends = zip(*seen.context_spans, strict=True)
    assert seen.context_tokens == tuple(one.context[a:b] for a, b in seen.context_spans)
    assert seen.attention.shape == (len(seen.question_tokens), len(seen.context_tokens))
    assert seen.attention.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert seen.other_views["Match attention"].sum(axis=0) == pytest.approx(1, abs=1e-5)
    product = seen.start[starts.index(answer.start)] * seen.end[ends.index(answer.end)]
    assert answer.score == pytest.approx(product)


def test_new_lengths_bring_few_shapes_for_xla_to_compile(monkeypatch):
    shapes, forward = set(), match_kernel._forward

    def record(*tensors):
        sizes = tf.concat([tf.shape(tensor) for tensor in tensors], axis=0)
        tf.numpy_function(lambda sizes: shapes.add(tuple(sizes)) or 0, [sizes], tf.int64)
        return forward(*tensors)

    monkeypatch.setattr(match_kernel, "_forward", record)
    reader = qa_models.load("tests/formats/1/fast", runtime="keras")
    for length in range(1, 16):
        reader.answer("Who " * length, "It rained. " * length)
    assert len(shapes) == 1


def test_several_questions_about_a_passage_tokenise_it_once(reader, monkeypatch):
    texts, context = [], "Only this test asks about the bees of Ines."
    monkeypatch.setattr(passages, "tokenize", lambda text: texts.append(text) or tokenize(text))
    reader.answer_batch([("Who?", context), ("What?", context)])
    reader.answer("Whose?", context)
    assert texts == [context]


def test_vectors_of_another_width_are_refused_with_both_widths(run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "run")
    writing.write_files(runs.read_run(copy), open_vectors("random", 10).save)
    with pytest.raises(ValueError, match=r"width 10.*takes 64"):
        qa_models.load(copy)


def test_training_goes_on_from_another_runs_network_and_weights(run, tmp_path):
    config = dataclasses.replace(CONFIG, init_from=str(run), units=5, steps=1, learning_rate=0.0)
    squad.train(config, tmp_path / "next")
    weights = qa_models.load(tmp_path / "next").network.get_weights()
    for ours, theirs in zip(weights, qa_models.load(run).network.get_weights(), strict=True):
        assert (ours == theirs).all()


def test_its_network_answers_and_is_saved_once_its_weights_differ(run, tmp_path):
    model, pair = qa_models.load(run), (DEV[0].question, DEV[0].context)
    before = model.answer(*pair)
    network = model.network
    network.set_weights(network.get_weights())
    assert model.answer(*pair) == before and not model.runtime.on_keras
    network.pointer.set_weights([weight * 0 for weight in network.pointer.get_weights()])
    changed = model.answer(*pair)
    assert changed.score < before.score / 10
    model.save(tmp_path / "saved")
    saved = qa_models.load(tmp_path / "saved").answer(*pair)
    assert saved.score == pytest.approx(changed.score, rel=1e-3)
    assert "scores" not in runs.read_metrics(tmp_path / "saved")


def test_scoring_a_finished_run_again_fits_no_new_calibration(run, monkeypatch):
    monkeypatch.setattr(fitting, "FEWEST_QUESTIONS", 2)
    job, network = squad.prepare(CONFIG), qa_models.load(run).network
    job.calibrate(network, runs.read_run(run))
    assert job.calibration == qa_models.load(run).calibration
    job.calibrate(network)
    assert job.calibration.weights and job.calibration.thresholds["auto"] > 0
