import dataclasses
import shutil

import numpy as np
import pytest

import qa_models
from qa_models import babi
from qa_models.babi.answering.evaluation import score_answers
from qa_models.babi.data.generator import generate

pytestmark = pytest.mark.slow

OWN = "1 Zed swam to the island.\n2 Where is Zed?\tisland\t1\n"


def train(preset, folder, **settings):
    return babi.train(dataclasses.replace(babi.PRESETS[preset], **settings), folder)


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own.txt").write_text(OWN)
    return str(tmp_path / "own.txt")


def test_a_joint_model_learns_and_its_moved_folder_gives_the_recorded_scores(tmp_path):
    settings = {"task": "1,4", "source": "sample", "epochs": 3}
    metrics = train("memory", tmp_path / "run", **settings)
    assert list(metrics["scores"]) == ["train", "validation", "test"]
    by_task = metrics["scores_by_task"]["test"]
    assert list(by_task) == ["1", "4"]
    assert by_task["1"]["accuracy"] > 80

    model = qa_models.load(shutil.move(tmp_path / "run", tmp_path / "moved"))
    examples = generate(4, "test", 1000)
    answers = model.answer_batch([(example.question, example.context) for example in examples])
    assert score_answers(examples, answers) == pytest.approx(by_task["4"])

    assert (model.preset, model.task, model.source) == ("memory", "1,4", "sample")
    held_out = babi.prepare(dataclasses.replace(babi.PRESETS["memory"], **settings)).splits
    right = {(one.question, one.context): one.answers[0].text for one in held_out["validation"]}
    assert len({question for question, _ in model.examples}) == 4
    assert [model.answer(*pair).text for pair in model.examples] == [
        right[pair] for pair in model.examples
    ]


def test_attention_learns_to_reverse_a_story_too_short_to_hold_any_of_it_out(own, tmp_path):
    settings = {"objective": "reverse", "train_file": own, "steps": 100}
    metrics = train("attention", tmp_path / "run", **settings)
    assert metrics["scores"] == {"train": {"accuracy": 100, "precision": 1, "recall": 1}}
    answer = qa_models.load(tmp_path / "run").answer("Where is Zed?", "Zed swam to the island.")
    assert answer.text == ". island the to swam Zed ? Zed is Where"


def test_init_from_keeps_the_runs_network_and_words_and_adds_new_ones(babi_run, own, tmp_path):
    babi_run = shutil.copytree(babi_run, tmp_path / "start")  # As if its stories had been real.
    record = babi_run / "config.json"
    record.write_text(record.read_text().replace('"source": "sample"', '"source": "files"'))
    settings = {"init_from": str(babi_run), "train_file": own, "steps": 1, "plain": True}
    train("baseline", tmp_path / "run", learning_rate=0, final_learning_rate=0, **settings)
    old, new = qa_models.load(babi_run), qa_models.load(tmp_path / "run")
    assert new.vocabulary.words == (*old.vocabulary.words, "Zed", "island", "swam")
    for before, after in zip(old.network.get_weights(), new.network.get_weights(), strict=True):
        np.testing.assert_array_equal(after[tuple(map(slice, before.shape))], before)
    with pytest.raises(ValueError, match="cannot learn to reverse"):
        train("baseline", tmp_path / "other", objective="reverse", **settings)


def test_vectors_start_the_embeddings_of_the_words_that_have_one(own, tmp_path):
    (tmp_path / "vectors.txt").write_text("island 1 2 3\nzed 4 5 6\n")
    settings = {"vectors": str(tmp_path / "vectors.txt"), "train_file": own, "plain": True}
    with pytest.raises(ValueError, match=r"3.*16|16.*3"):
        train("memory", tmp_path / "run", **settings)
    still = {"steps": 1, "learning_rate": 0, "final_learning_rate": 0}
    train("memory", tmp_path / "run", hops=1, embedding_size=3, **still, **settings)
    model = qa_models.load(tmp_path / "run")
    table = dict(zip(model.vocabulary.words, model.network.embedding.table.numpy(), strict=True))
    np.testing.assert_array_equal([table["island"], table["Zed"]], [[1, 2, 3], [4, 5, 6]])
    assert table["swam"].all()


def test_a_run_on_a_users_own_file_keeps_none_of_its_stories_and_names_no_task(tmp_path):
    stories = (OWN.replace("Zed", f"Zed{number}") for number in range(20))
    (tmp_path / "own.txt").write_text("".join(stories))
    job = babi.prepare(
        dataclasses.replace(babi.PRESETS["attention"], train_file=str(tmp_path / "own.txt"))
    )
    assert "validation" in job.splits
    job.save(job.network(), tmp_path / "run")
    model = qa_models.load(tmp_path / "run")
    assert (model.examples, model.task) == ((), None)
    assert not (tmp_path / "run/examples.json").exists()


def test_a_joint_run_names_the_tasks_that_it_fails_whatever_its_mean():
    job = babi.prepare(dataclasses.replace(babi.PRESETS["joint"], task="1,2", source="sample"))
    by_task = {"1": {"accuracy": 100}, "2": {"accuracy": 70}}
    metrics = {"scores": {"validation": {"accuracy": 85}}}
    assert job.advice(metrics) is None
    advice = job.advice(metrics | {"scores_by_task": {"validation": by_task}})
    assert "it gets 70% on task 2. Try" in advice
