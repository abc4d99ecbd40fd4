"""What evaluating a model on a file gives."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence

from qa_models.answer import Answer
from qa_models.inputs.examples import Example
from qa_models.inputs.rows import QuestionFile

Scorer = Callable[[Sequence[Example], Sequence[Answer]], Mapping[str, float]]


@dataclasses.dataclass(frozen=True)
class Part:
    """The scores of some of the questions, such as those that ask "who"."""

    label: str
    questions: int
    scores: Mapping[str, float]

    def as_json(self) -> dict[str, float]:
        """Returns the scores, and the number of questions beside them."""
        return {**self.scores, "questions": self.questions}


@dataclasses.dataclass(frozen=True)
class WrongAnswer:
    """A question that the model got wrong, with the model's probability for its prediction."""

    id: str
    question: str
    context: str
    answers: tuple[str, ...]
    prediction: str
    score: float

    @classmethod
    def of(cls, example: Example, answer: Answer) -> "WrongAnswer":
        """Returns the record of `answer` given to `example`."""
        right = tuple(dict.fromkeys(reference.text for reference in example.answers))
        return cls(example.id, example.question, example.context, right, answer.text, answer.score)


@dataclasses.dataclass(frozen=True)
class Report:
    """A model's results on a file.

    Attributes:
        questions: How many were scored.
        scores: Over all of them.
        breakdowns: The same scores by part, under names such as "question_type".
        wrong: The wrong answers, in the file's order.
        parts: The answerable and the unanswerable questions, where there are any of the second.
    """

    questions: int
    scores: Mapping[str, float]
    breakdowns: Mapping[str, Sequence[Part]]
    wrong: Sequence[WrongAnswer]
    parts: Sequence[Part] = ()


def count_unread(scores: Mapping[str, float], file: QuestionFile) -> dict[str, float]:
    """Returns the scores of a file's examples as those of all its rows. An unread one scores 0."""
    share = len(file.examples) / len(file.entries)
    return {name: score * share for name, score in scores.items()}


def break_down(
    examples: Sequence[Example],
    answers: Sequence[Answer],
    scorer: Scorer,
    label: Callable[[Example], tuple[int, str]],
) -> list[Part]:
    """Scores the examples of each label. `label` gives its place in the table, and its text."""
    members: dict[tuple[int, str], list[int]] = {}
    for index, example in enumerate(examples):
        members.setdefault(label(example), []).append(index)
    return [
        Part(text, len(own), scorer([examples[i] for i in own], [answers[i] for i in own]))
        for (_, text), own in sorted(members.items())
    ]


def length_label(length: int, limits: Sequence[int]) -> tuple[int, str]:
    """Labels a length for `break_down`. The limits `(1, 5)` give "1", "2-5" and "6+"."""
    low = 1
    for high in limits:
        if length <= high:
            return low, str(high) if low == high else f"{low}-{high}"
        low = high + 1
    return low, f"{low}+"
