"""`careful` from training to export, on a tiny BERT of random weights."""

import dataclasses
import json
import re
import shutil

import numpy as np
import pytest
import safetensors.numpy
import tensorflow as tf
import tokenizers

import qa_models
from qa_models import squad
from qa_models.cli.main import main
from qa_models.squad.careful.pieces import Pieces
from qa_models.squad.data.generator import generate
from qa_models.squad.text import encoding

pytestmark = pytest.mark.slow

TRAIN, DEV = generate(unanswerable=True)
PAIRS = [(one.question, one.context) for one in DEV[:6]]
WIDTH = 16
QUESTIONS = "tests/formats/1/questions.jsonl"


def write_bert(folder):
    letters = "abcdefghijklmnopqrstuvwxyz0123456789"
    words = sorted({word for one in TRAIN for word in re.findall("[a-z]+", one.question)})
    pieces = ["[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{letter}" for letter in letters), *words]
    vocabulary = {piece: row for row, piece in enumerate(dict.fromkeys(pieces))}
    tokenizers.BertWordPieceTokenizer(vocabulary).save(str(folder / "tokenizer.json"))
    shapes = {
        f"embeddings.{name}_embeddings.weight": (rows, WIDTH)
        for name, rows in {"word": len(vocabulary), "position": 512, "token_type": 2}.items()
    }
    block = "attention.output.LayerNorm", "attention.output.dense", "intermediate.dense"
    block += "output.LayerNorm", "output.dense"
    block += tuple(f"attention.self.{part}" for part in ("query", "key", "value"))
    for layer in "embeddings.LayerNorm", *(f"encoder.layer.0.{name}" for name in block):
        shapes[f"{layer}.weight"] = (WIDTH,) if "Norm" in layer else (WIDTH, WIDTH)
        shapes[f"{layer}.bias"] = (WIDTH,)
    rng = np.random.default_rng(0)
    arrays = {name: rng.normal(0, 0.3, shape).astype("float32") for name, shape in shapes.items()}
    safetensors.numpy.save_file(arrays, folder / "model.safetensors")
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": WIDTH}
    config = {"model_type": "bert", "hidden_act": "gelu", "max_position_embeddings": 512}
    (folder / "config.json").write_text(json.dumps(config | sizes))


def settings(preset, **more):
    return dataclasses.replace(squad.PRESETS[preset], train_file=QUESTIONS, **more)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A finished run. The folders that it started from are gone."""
    bert, skimmer, folder = map(tmp_path_factory.mktemp, ("bert", "skimmer", "careful"))
    write_bert(bert)
    job = squad.prepare(settings("fast", units=4, projection=4, vectors=bert))
    job.save(job.network(), skimmer)
    squad.train(settings("careful", units=4, steps=3, encoder=bert, skimmer=skimmer), folder)
    shutil.rmtree(bert)
    shutil.rmtree(skimmer)
    return folder


def assert_alike(model, other, tolerance):
    for pair in PAIRS:
        np.testing.assert_allclose(
            model.explain(*pair).start, other.explain(*pair).start, rtol=tolerance
        )


def test_its_folder_holds_all_of_it_and_both_runtimes_agree(run):
    assert_alike(qa_models.load(run), qa_models.load(run, runtime="keras"), 0.05)


def test_each_answer_in_a_batch_is_what_it_would_be_alone(run):
    model = qa_models.load(run)
    for pair, answer in zip(PAIRS, model.answer_batch(PAIRS, min_score=0), strict=True):
        assert model.answer(*pair, min_score=0).score == pytest.approx(answer.score, rel=1e-4)


def test_it_rereads_a_bounded_part_of_a_long_passage_and_says_which(run):
    model, context = qa_models.load(run), " ".join(one.context for one in DEV)
    seen = model.explain("Why " * 400, context)
    skimmed = model.skimmer.explain("Why " * 400, context)
    inside = np.array([any(a <= at < b for a, b in seen.reread) for at, _ in seen.context_spans])
    assert 0 < inside.sum() <= 3 * 112 < len(inside) / 3
    change = seen.start / skimmed.start
    assert np.ptp(change[~inside]) < 1e-6 * change.mean() < np.ptp(change[inside])


def test_a_crops_targets_are_the_answers_pieces(run):
    unvaried = {"distractors": 0, "near_misses": 0, "restyle_share": 0}
    job = squad.prepare(settings("careful", init_from=run, **unvaried))
    indices = np.flatnonzero([bool(one.answers) for one in job.splits["train"]])[:20]
    inputs, targets, _ = job.encode("train").collate(indices, np.random.default_rng(0))
    for row, (index, (first, last)) in enumerate(zip(indices, targets, strict=True)):
        pieces = slice(inputs["first_pieces"][row, first], inputs["last_pieces"][row, last] + 1)
        words = encoding.read_question(job.splits["train"][index].answers[0].text).words
        assert pieces.stop - pieces.start == Pieces(job.vectors).counts(words).sum()
        assert inputs["piece_ids"][row, pieces.start] == job.vectors.pieces(words)[0][0]


def test_fine_tuning_trains_the_rereader_and_keeps_the_skimmer(run, tmp_path):
    squad.train(settings("fine-tune", init_from=run, steps=2), tmp_path)
    before, after = qa_models.load(run), qa_models.load(tmp_path)
    assert_alike(before.skimmer, after.skimmer, 1e-6)
    assert not np.array_equal(before.network.marks, after.network.marks)


def test_fine_tuning_on_a_folder_finds_each_answers_passage(run, tmp_path):
    (tmp_path / "docs").mkdir()
    for number, one in enumerate(dict.fromkeys(one.context for one in TRAIN[:30])):
        (tmp_path / f"docs/{number}.txt").write_text(one)
    rows = [f'"{one.question}","{one.answers[0].text}"' for one in TRAIN[:30] if one.answers]
    (tmp_path / "docs/questions.csv").write_text("\n".join(["question,answer", *rows]))
    flags = [f"--documents={tmp_path}/docs", f"--train_file={tmp_path}/docs/questions.csv"]
    flags += [f"--init_from={run}", f"--run_dir={tmp_path}/run", "--search=words", "--steps=2"]
    assert main(["train-squad", f"--index_dir={tmp_path}/index", *flags]) == 0
    before, after = qa_models.load(run), qa_models.load(tmp_path / "run")
    assert not np.array_equal(before.network.marks, after.network.marks)


def test_an_onnx_export_answers_as_the_run_does_and_has_no_keras_model(run, tmp_path):
    assert main(["export", f"--model={run}", f"--output={tmp_path}"]) == 0
    assert not list(tmp_path.glob("*.keras"))
    assert_alike(qa_models.load(run), exported := qa_models.load(tmp_path), 1e-6)
    with pytest.raises(ValueError, match="ONNX export"):
        _ = exported.network
    assert main(["export", f"--model={run}", f"--output={tmp_path}"]) == 1


def test_a_saved_model_has_a_serving_signature_for_each_network(run, tmp_path):
    assert main(["export", f"--model={run}", "--format=saved_model", f"--output={tmp_path}"]) == 0
    model, read = qa_models.load(run), encoding.read_question
    pairs = [encoding.pair(read(context), read(question)) for question, context in PAIRS]
    for folder, part in (tmp_path, model), (tmp_path / "skimmer", model.skimmer):
        loaded, inputs = tf.saved_model.load(folder), part.to_inputs(pairs)
        logits = loaded.signatures["serving_default"](**inputs)["logits"]
        np.testing.assert_allclose(logits, part.network(inputs), rtol=1e-5, atol=1e-4)


def test_an_export_that_differs_from_keras_is_not_kept(run, tmp_path, monkeypatch):
    from qa_models.squad.runtime.onnx_layers import reader

    monkeypatch.setattr(reader, "self_attention", lambda weights, context, mask: context * 9.0)
    assert main(["export", f"--model={run}", f"--output={tmp_path / 'export'}"]) == 1
    assert not list(tmp_path.iterdir())
