"""The calls that both kinds of trained model answer to."""

from __future__ import annotations

import abc
import dataclasses
import numbers
import types
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal, TypeVar

from qa_models.answer import Answer, Explanation
from qa_models.errors import InputError

if TYPE_CHECKING:
    import keras

MinScore = float | Literal["auto", "strict"]
Pair = tuple[str, str]  # A question and its context.
_Answer = TypeVar("_Answer", bound=Answer)

SAMPLE_NOTE = "This model was trained on generated sample data, not on real data."


def check_min_score(min_score: object) -> MinScore:
    """Returns "auto", "strict" or a float from 0 to 1, and raises `InputError` for all else."""
    match min_score:
        case str("auto" | "strict" as name):
            return name
        case numbers.Real() if not isinstance(min_score, bool) and 0 <= float(min_score) <= 1:
            return float(min_score)
    raise InputError(
        f"min_score must be auto, strict or a number from 0 to 1, not {min_score!r:.80}."
    )


def threshold_of(min_score: object, thresholds: Mapping[str, float]) -> float:
    """Returns the number that `min_score` stands for, given a model's named thresholds."""
    min_score = check_min_score(min_score)
    if isinstance(min_score, float):
        return min_score
    if min_score == "strict" and min_score not in thresholds:
        raise InputError(
            "This model has no strict threshold, since it was not validated on unanswerable "
            "questions. Give min_score as auto, or as a number from 0 to 1."
        )
    return thresholds.get(min_score, 0.0)


def check_top_k(top_k: object) -> int:
    """Returns a whole number of 1 or more as an int, and raises `InputError` for all else."""
    if isinstance(top_k, bool) or not isinstance(top_k, numbers.Integral) or int(top_k) < 1:
        raise InputError(f"top_k must be a whole number of 1 or more, not {top_k!r:.80}.")
    return int(top_k)


def check_text(name: str, text: object, limit: int) -> None:
    """Raises `InputError` unless `text` is a string, not blank, of `limit` characters at most."""
    if not isinstance(text, str):
        raise InputError(f"The {name} must be text, not {type(text).__name__}.")
    if not text.strip():
        raise InputError(f"The {name} is empty.")
    if len(text) > limit:
        raise InputError(f"The {name} has {len(text):,} characters, and the limit is {limit:,}.")


class Answerer(abc.ABC):
    """A trained model, from text to answers. `qa_models.load` returns one.

    A model abstains where its best answer scores below `min_score`. That is a number from 0 to 1,
    "auto" (abstain only when nearly sure that there is no answer) or "strict".

    A subclass implements `_rank` and `_explain`, and may extend `check`.

    Attributes:
        dataset: The kind of model: "babi" or "squad".
        network: The `keras.Model`. A subclass may load it late, in a `functools.cached_property`.
        thresholds: The numbers that "auto" and "strict" stand for, where the model has them.
        preset: The preset that it was trained with, if known.
        task: The bAbI tasks that it was trained on, as in "2" or "all". None for other data.
        source: Where its training data came from, if known. "sample" is generated data.
        skimmer: A faster model whose answers this one rereads, if it has one.
        examples: A few `(question, context)` pairs that it answers rightly, if its run stored any.
        known_words: The words that a bAbI model was trained on. Empty for a reader.
    """

    dataset: ClassVar[str]
    max_question_characters: ClassVar[int] = 2_000
    max_context_characters: ClassVar[int] = 5_000_000

    network: keras.Model
    thresholds: Mapping[str, float] = types.MappingProxyType({})
    preset: str | None = None
    task: str | None = None
    source: str | None = None
    skimmer: Answerer | None = None
    examples: tuple[Pair, ...] = ()
    known_words: tuple[str, ...] = ()

    def answer(self, question: str, context: str, min_score: MinScore = "auto") -> Answer:
        """Returns the likeliest answer. Its text is empty if the model abstains."""
        threshold = self.threshold(min_score)
        self.check(question, context)
        ((best,),) = self.rank([(question, context)])
        return best.or_abstain(threshold)

    def answer_batch(self, pairs: Iterable[Pair], min_score: MinScore = "auto") -> list[Answer]:
        """Returns `answer` for each `(question, context)`, in the order given."""
        threshold = self.threshold(min_score)
        return [best.or_abstain(threshold) for (best,) in self.rank(self._checked(pairs))]

    def candidates(
        self, question: str, context: str, top_k: int = 5, min_score: MinScore = "auto"
    ) -> list[Answer]:
        """Returns up to `top_k` different answers, best first, none scoring below `min_score`."""
        threshold = self.threshold(min_score)
        self.check(question, context)
        (ranked,) = self.rank([(question, context)], top_k)
        return [answer for answer in ranked if answer.score >= threshold]

    def candidates_batch(
        self, pairs: Iterable[Pair], top_k: int = 5, min_score: MinScore = "auto"
    ) -> list[list[Answer]]:
        """Returns `candidates` for each `(question, context)`, in the order given."""
        threshold = self.threshold(min_score)
        return [
            [answer for answer in ranked if answer.score >= threshold]
            for ranked in self.rank(self._checked(pairs), top_k)
        ]

    def explain(self, question: str, context: str) -> Explanation:
        """Returns the tokens, and the weights that the model gave them."""
        self.check(question, context)
        return self._explain(question, context)

    def check(self, question: str, context: str) -> None:
        """Raises the `ValueError` that `answer` would raise for this pair, and runs nothing."""
        check_text("question", question, self.max_question_characters)
        check_text("context", context, self.max_context_characters)

    def threshold(self, min_score: MinScore = "auto") -> float:
        """Returns the score below which this model abstains under `min_score`."""
        return threshold_of(min_score, self.thresholds)

    def rank(self, pairs: Sequence[Pair], top_k: int = 1) -> list[list[Answer]]:
        """Returns from 1 to `top_k` answers for each pair, best first, and never abstains.

        It does not `check` the pairs: it is for those checked already, and for a run's own data.
        """
        return list(map(self._noted, self._rank(pairs, check_top_k(top_k))))

    def _noted(self, answers: list[_Answer]) -> list[_Answer]:
        if self.source != "sample":
            return answers
        return [dataclasses.replace(one, notes=(*one.notes, SAMPLE_NOTE)) for one in answers]

    def _checked(self, pairs: Iterable[Pair]) -> list[Pair]:
        if not isinstance(pairs, Iterable):
            raise InputError(f"Give a list of (question, context) pairs, not {pairs!r:.80}.")
        checked = list(pairs)
        for index, pair in enumerate(checked):
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise InputError(f"Item {index} is not a (question, context) pair.")
            try:
                self.check(*pair)
            except InputError as error:
                raise InputError(f"Pair {index}: {error}") from None
        return checked

    @abc.abstractmethod
    def _rank(self, pairs: Sequence[Pair], top_k: int) -> list[list[Answer]]:
        """`rank`, for a `top_k` that is checked."""

    @abc.abstractmethod
    def _explain(self, question: str, context: str) -> Explanation:
        """`explain`, for a pair that is checked."""
