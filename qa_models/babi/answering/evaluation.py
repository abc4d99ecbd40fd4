"""Scoring a bAbI model's answers. Importing this does not import TensorFlow."""

import collections
import dataclasses
import functools
from collections.abc import Sequence

from qa_models.answer import Answer
from qa_models.babi.answering import metrics
from qa_models.babi.text import stories, tokens
from qa_models.inputs.examples import Example
from qa_models.inputs.report import Report, WrongAnswer, break_down, length_label

_STORY_SENTENCES = (2, 5, 10, 20, 50, 100)
_QUESTION_TYPES = 12


def compared(example: Example, answer: Answer, objective: str) -> tuple[list[str], list[str]]:
    """Returns the predicted and the right tokens. An answer's letter case does not count."""
    if objective == "reverse":
        return tokens.tokenize(answer.text), stories.target_tokens(example, objective)
    predicted = tokens.tokenize(answer.text.casefold())
    right = [tokens.tokenize(reference.text.casefold()) for reference in example.answers]
    return predicted, predicted if predicted in right else right[0]


def score_answers(
    examples: Sequence[Example], answers: Sequence[Answer], objective: str = "answer"
) -> dict[str, float]:
    """Returns accuracy, precision and recall."""
    pairs = zip(examples, answers, strict=True)
    return metrics.score([compared(*pair, objective) for pair in pairs])


def evaluate(
    examples: Sequence[Example], answers: Sequence[Answer], objective: str = "answer"
) -> Report:
    """Scores the answers, over all and by the question's first word and the story's length."""
    scorer = functools.partial(score_answers, objective=objective)
    common = collections.Counter(map(_first_word, examples)).most_common(_QUESTION_TYPES)
    ranks = {word: rank for rank, (word, _) in enumerate(common)}

    def question_type(example: Example) -> tuple[int, str]:
        word = _first_word(example)
        return (ranks[word], word) if word in ranks else (len(ranks), "other")

    def story_sentences(example: Example) -> tuple[int, str]:
        return length_label(len(tokens.sentence_spans(example.context)), _STORY_SENTENCES)

    wrong = []
    for example, answer in zip(examples, answers, strict=True):
        predicted, right = compared(example, answer, objective)
        if predicted != right:
            record = WrongAnswer.of(example, answer)
            if objective == "reverse":
                record = dataclasses.replace(record, answers=(tokens.spell(right),))
            wrong.append(record)
    breakdowns = {
        label.__name__: break_down(examples, answers, scorer, label)
        for label in (question_type, story_sentences)
    }
    return Report(len(examples), scorer(examples, answers), breakdowns, wrong)


def _first_word(example: Example) -> str:
    return tokens.tokenize(example.question)[0].casefold()
