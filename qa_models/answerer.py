"""The calls that both kinds of trained model answer to."""

from __future__ import annotations

import abc
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar

from qa_models.answer import Answer, Explanation
from qa_models.errors import InputError

if TYPE_CHECKING:
    import keras


class Answerer(abc.ABC):
    """A trained model, from text to answers. `qa_models.load` returns one.

    Attributes:
        dataset: The kind of model: "babi" or "squad".
        network: The `keras.Model`.
    """

    dataset: ClassVar[str]
    network: keras.Model
    _max_question_characters: ClassVar[int] = 2_000
    _max_context_characters: ClassVar[int] = 5_000_000

    def answer(self, question: str, context: str) -> Answer:
        """Returns the likeliest answer."""
        return self.candidates(question, context, top_k=1)[0]

    def answer_batch(self, pairs: Iterable[tuple[str, str]]) -> list[Answer]:
        """Returns the likeliest answer to each `(question, context)`, in the order given."""
        checked = []
        for index, pair in enumerate(pairs):
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise InputError(f"Item {index} is not a (question, context) pair.")
            try:
                self._check(*pair)
            except InputError as error:
                raise InputError(f"Pair {index}: {error}") from None
            checked.append(pair)
        return [best for best, *_ in self._rank(checked, top_k=1)]

    def candidates(
        self, question: str, context: str, top_k: int = 5, min_score: float = 0.0
    ) -> list[Answer]:
        """Returns up to `top_k` different answers, best first, none scoring below `min_score`."""
        if isinstance(top_k, bool) or not isinstance(top_k, int) or top_k < 1:
            raise InputError(f"top_k must be a whole number of 1 or more, not {top_k!r}.")
        if not isinstance(min_score, int | float) or not 0 <= min_score <= 1:
            raise InputError(f"min_score must be a number from 0 to 1, not {min_score!r}.")
        self._check(question, context)
        (ranked,) = self._rank([(question, context)], top_k)
        return [answer for answer in ranked if answer.score >= min_score]

    def explain(self, question: str, context: str) -> Explanation:
        """Returns the tokens, and the weights that the model gave them."""
        self._check(question, context)
        return self._explain(question, context)

    def _check(self, question: str, context: str) -> None:
        """Raises `InputError` unless `_rank` can answer this pair."""
        for name, text, limit in (
            ("question", question, self._max_question_characters),
            ("context", context, self._max_context_characters),
        ):
            if not isinstance(text, str):
                raise InputError(f"The {name} must be text, not {type(text).__name__}.")
            if not text.strip():
                raise InputError(f"The {name} is empty.")
            if len(text) > limit:
                raise InputError(
                    f"The {name} has {len(text):,} characters, and the limit is {limit:,}."
                )

    @abc.abstractmethod
    def _rank(self, pairs: Sequence[tuple[str, str]], top_k: int) -> list[list[Answer]]:
        """Returns from 1 to `top_k` answers, best first, for each checked pair."""

    @abc.abstractmethod
    def _explain(self, question: str, context: str) -> Explanation:
        """`explain`, for a checked pair."""
