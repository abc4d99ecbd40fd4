"""A reader's scores on a file: overall, by kind of question and by length, and its mistakes."""

import re
from collections.abc import Callable, Mapping, Sequence

from qa_models.answer import Answer
from qa_models.inputs.examples import Example
from qa_models.inputs.report import Report, Scorer, WrongAnswer, break_down, length_label
from qa_models.squad.data.metrics import score_answers, score_one, score_parts

_QUESTION_TYPES = ("what", "which", "who", "when", "where", "why", "how many", "how", "other")
_QUESTION_WORD = re.compile(r"\b(?:what|which|who(?:m|se)?|when|where|why|how(?: many| much)?)\b")
_SAME_TYPE = {"whom": "who", "whose": "who", "how much": "how many"}


def evaluate(
    examples: Sequence[Example],
    answers: Sequence[Answer],
    scorer: Scorer = score_answers,
    by_passage: Mapping[str, Callable[[Example], tuple[int, str]]] | None = None,
) -> Report:
    """Scores one answer to each example. An answer is wrong unless it is an exact match.

    `by_passage` gives the breakdowns that take the place of the one by the passage's length.
    """
    labels = {
        "question_type": _question_type,
        "answer_words": _answer_words,
        **(by_passage or {"passage_words": _passage_words}),
    }
    parts = score_parts(examples, {e.id: a.text for e, a in zip(examples, answers, strict=True)})
    return Report(
        questions=len(examples),
        scores=scorer(examples, answers),
        breakdowns={
            name: break_down(examples, answers, scorer, label) for name, label in labels.items()
        },
        wrong=[
            WrongAnswer.of(example, answer)
            for example, answer in zip(examples, answers, strict=True)
            if not score_one(example, answer.text, version_2=bool(parts))[0]
        ],
        parts=parts,
    )


def _question_type(example: Example) -> tuple[int, str]:
    """Goes by the first question word, wherever it stands."""
    word = _QUESTION_WORD.search(" ".join(example.question.lower().split()))
    kind = _SAME_TYPE.get(word[0], word[0]) if word else "other"
    return _QUESTION_TYPES.index(kind), kind


def _answer_words(example: Example) -> tuple[int, str]:
    if example.unanswerable:
        return 0, "0"
    return length_label(len(example.answers[0].text.split()), (1, 2, 3, 5, 10))


def _passage_words(example: Example) -> tuple[int, str]:
    return length_label(len(example.context.split()), (100, 150, 200, 400))
