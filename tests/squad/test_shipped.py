"""The readers that come with the package. Their word vectors come from the model hub."""

import dataclasses
import json
from pathlib import Path

import pytest

import qa_models
from qa_models import squad
from qa_models.squad.data.files import read_examples
from qa_models.squad.data.metrics import score_answers
from qa_models.storage import shipped

CONTEXT = (
    "The library at Port Ellis opened in 1911. It has 40,000 books and a roof garden. "
    "The bees on its roof are kept by Ines Varga."
)
EXPECTED = {
    "Who keeps the bees?": "Ines Varga",
    "When did the library open?": "1911",
    "How many books does the library have?": "40,000",
}


@pytest.fixture(scope="module", params=[shipped.SMALL, shipped.CAREFUL])
def name(request, hub):
    return request.param


@pytest.fixture(scope="module")
def model(name):
    return qa_models.load(name)


def answers(model, context=CONTEXT):
    return {question: model.answer(question, context).text for question in EXPECTED}


def test_it_answers_plain_questions_with_or_without_capitals(model):
    assert answers(model) == EXPECTED
    assert answers(model, CONTEXT.lower()) == {q: a.lower() for q, a in EXPECTED.items()}


def test_a_pdfs_characters_change_no_score_and_stay_in_the_answer(model):
    question, plain = "Who signed the certificate?", "The certificate was signed by Otto Griffin."
    typeset = "The cer\xadti\ufb01\u200bcate was signed by Otto Gri\ufb03n."
    answer = model.answer(question, typeset)
    assert answer.text == "Otto Gri\ufb03n"
    assert answer.score == pytest.approx(model.answer(question, plain).score)


def test_by_default_it_abstains_on_another_subject(model):
    question = "What is the capital of Australia?"
    assert model.answer(question, CONTEXT).text == ""
    assert model.candidates(question, CONTEXT) == []
    assert model.answer(question, CONTEXT, min_score=0).text
    assert 0 < model.threshold("auto") < model.threshold("strict") < 1


HANDBOOK = {
    "leave.md": "# Leave\n## Booking leave\nOpen the portal and choose New request. "
    "Plan ahead.\n## Unused days\nThe year ends in March. Acme does not pay out unused days.",
    "buying.md": "# Suppliers\nWe use third party suppliers:\n\n- Nimbus\n- PayRight\n- Lumen",
    "caps.md": "# Caps\n|Tier|Cap|Fee|\n|-|-|-|\n|1|$500|4%|\n|2|$900|5%|\n|3|$1,500|6%|",
    "travel.md": "# Travel\nStaff who drive are repaid 45p a mile for their own automobile.",
}


@pytest.fixture(scope="module")
def handbook(hub, tmp_path_factory):
    folder = tmp_path_factory.mktemp("handbook")
    for file, text in HANDBOOK.items():
        (folder / file).write_text(text)
    return qa_models.Documents(folder, index_dir=tmp_path_factory.mktemp("index"), search="hybrid")


@pytest.mark.parametrize(
    ("question", "kind", "text"),
    [
        ("are unused days paid out?", "sentence", "Acme does not pay out unused days."),
        ("how do I book leave?", "sentence", "Open the portal and choose New request."),
        ("which suppliers do we use?", "list", "- Nimbus\n\n- PayRight\n\n- Lumen"),
        ("what is the cap for tier 2?", "phrase", "$900"),
        ("what is the cap for tier 7?", None, ""),
        ("who won the world cup", None, ""),
    ],
)
def test_careful_answers_a_folder_in_the_form_that_is_needed(handbook, question, kind, text):
    answer = handbook.answer(question)
    assert (answer.kind, answer.text) == (kind, text)


def test_careful_finds_by_meaning_what_shares_no_word(handbook):
    assert "45p" in handbook.answer("car mileage rate").text


def test_careful_is_not_sure_of_a_near_miss(hub):
    context = "Lincoln was born in Kentucky. His mother died in 1818."
    careful = qa_models.load("careful")
    assert careful.answer("When did Lincoln die?", context, min_score=0).score < 0.5
    assert careful.answer("When did Lincoln's mother die?", context).score > 0.5


def test_rereading_is_worth_several_points_of_f1(hub, real_data):
    some = read_examples(real_data("squad/dev-v1.1.json"), need_answers=True)[::20]
    careful, pairs = qa_models.load("careful"), [(one.question, one.context) for one in some]
    reread, skimmed = (
        score_answers(some, model.answer_batch(pairs, min_score=0))["f1"]
        for model in (careful, careful.skimmer)
    )
    assert reread > skimmed + 3


def test_it_still_has_the_f1_that_it_was_measured_with(name, model, real_data):
    some = read_examples(real_data("squad/dev-v1.1.json"), need_answers=True)[::20]
    recorded = json.loads(Path(f"experiments/results/reader-{name}.json").read_bytes())
    got = model.answer_batch([(one.question, one.context) for one in some], min_score=0)
    f1 = recorded["dev"]["1.1"]["scores"]["f1"]
    assert score_answers(some, got)["f1"] == pytest.approx(f1, abs=4)  # A twentieth of dev.


@pytest.mark.slow
def test_saved_as_a_run_folder_it_answers_alike_and_replaces_nothing(name, tmp_path):
    model = qa_models.load(name)
    model.save(tmp_path / "run")
    assert answers(qa_models.load(tmp_path / "run")) == EXPECTED
    assert "CC BY-SA" in (tmp_path / "run" / "NOTICE").read_text()
    with pytest.raises(ValueError, match="not empty"):
        model.save(tmp_path / "run")


@pytest.mark.slow
def test_fine_tuning_learns_a_handful_of_questions_and_keeps_the_thresholds(hub, tmp_path):
    context = "Pump 4 is at the north gate. Mara Voss checks it on Fridays, and Otto Lind oils it."
    rows = {"Who is in charge?": "Otto Lind", "Which one leaks?": "Pump 4", "Busy day?": "Fridays"}
    rows |= {
        "Who is new here?": "oils",
        "When is lunch?": "north",
    }  # Only training can teach these.
    file = tmp_path / "mine.jsonl"
    lines = (json.dumps({"question": q, "context": context, "answer": a}) for q, a in rows.items())
    file.write_text("\n".join(lines))
    config = dataclasses.replace(squad.PRESETS["fine-tune"], init_from="shipped", train_file=file)
    squad.train(config, tmp_path / "run")
    tuned = qa_models.load(tmp_path / "run")
    assert {question: tuned.answer(question, context).text for question in rows} == rows
    assert answers(tuned) == EXPECTED
    assert tuned.thresholds == qa_models.load().thresholds
    assert (tmp_path / "run" / "NOTICE").exists()


def test_other_vectors_are_refused_with_what_to_put_where():
    with pytest.raises(ValueError, match=r"all-MiniLM-L6-v2.*model\.safetensors"):
        qa_models.load(vectors="data/samples/vectors.txt")


def test_each_is_under_twenty_five_megabytes():
    for folder in shipped.FOLDER.iterdir():
        assert sum(path.stat().st_size for path in folder.iterdir()) < 25 * 10**6


def test_read_answers_from_any_engines_hits_and_says_which(model):
    hits = ["The lamp lasts three years.", "", CONTEXT]
    found = model.read("Who keeps the bees?", hits)[0]
    assert "Ines Varga" in found.text == hits[found.source][found.start : found.end]
    assert model.read("Who keeps the bees?", []) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("Who?", "one string"), "list of passages"),
        (("Who?", ["fine", {"text": "a hit"}]), "Passage 1"),
        ((" ", ["fine"]), "question is empty"),
        (("Who?", ["fine"], 0), "top_k"),
    ],
)
def test_read_names_a_bad_argument(model, arguments, message):
    with pytest.raises(ValueError, match=message):
        model.read(*arguments)
