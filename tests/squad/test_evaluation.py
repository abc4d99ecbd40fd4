from qa_models.answer import Answer
from qa_models.inputs.examples import Example, Reference
from qa_models.inputs.report import WrongAnswer
from qa_models.squad.answering.evaluation import evaluate

SHORT = "Ann Lee sold 12 boats"
LONG = SHORT + " again" * 400


def test_a_hand_worked_report():
    seller, count = Reference("Ann Lee", 0), Reference("12", 13)
    examples = [
        Example("a", "How  much, and when?", SHORT, (count,)),
        Example("b", "Sold by whom?", SHORT, (seller, seller)),
        Example("c", "WHO sold boats?", LONG, (seller,)),
        Example("d", "Somehow name the whole count.", SHORT, (count,)),
    ]
    twelve = Answer("12", 0.9, 13, 15)
    answers = [twelve, Answer("boats", 0.25, 16, 21), Answer("Ann Lee", 0.5, 0, 7), twelve]

    report = evaluate(examples, answers)

    assert (report.questions, report.scores["exact_match"]) == (4, 75)
    assert {
        name: [(part.label, part.questions, round(part.scores["f1"])) for part in parts]
        for name, parts in report.breakdowns.items()
    } == {
        "question_type": [("who", 2, 50), ("how many", 1, 100), ("other", 1, 100)],
        "answer_words": [("1", 2, 100), ("2", 2, 50)],
        "passage_words": [("1-100", 3, 67), ("401+", 1, 100)],
    }
    assert report.wrong == [WrongAnswer("b", "Sold by whom?", SHORT, ("Ann Lee",), "boats", 0.25)]
