import csv
import random

from experiments.documents import manuals, written


def test_no_training_question_is_about_a_page_that_is_scored():
    with written.QUESTIONS.open(encoding="utf-8", newline="") as file:
        pages = {
            row["file"] for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        }
    assert {page.split("/")[0] for page in pages} < {
        f.split("/")[0] for f in manuals.files().values()
    }
    assert pages.isdisjoint(manuals.files().values())


def test_an_answer_is_not_found_inside_a_longer_option():
    assert written.find("--all", "Use --all-refs, or --all.") == 19
    assert written.find("all", "Use --all to recall.") is None


def test_rows_locate_the_answer_and_wrong_passages_lack_it():
    page = [f"--opt{n}\nSets knob {n} of the pump." for n in range(8)]
    question = written.Question("page", "How do I set knob 4?", "--opt4", page, 4)
    alone, around, *wrong = written.rows([question], random.Random(0))
    assert len(around["context"]) > len(alone["context"])
    for row in alone, around:
        assert row["context"][row["answer_start"] :].startswith("--opt4")
    assert len(wrong) == 2
    assert all(row["is_impossible"] and "--opt4" not in row["context"] for row in wrong)
