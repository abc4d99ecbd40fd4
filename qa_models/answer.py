"""What a model gives back."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import numpy as np

Kind = Literal["phrase", "sentence", "list"]


@dataclasses.dataclass(frozen=True)
class Answer:
    """One answer to one question.

    Attributes:
        text: The answer. From a reader, it is `context[start:end]`. Empty if the model abstains.
        score: The model's probability for it or, if it abstains, for its best guess.
        start: Where it begins in the context, in code points. None from a bAbI model.
        end: Where it ends, exclusive. None from a bAbI model. Both are 0 if the model abstains.
        notes: Sentences for the caller, such as the words that a bAbI model does not know.
        kind: How much of the text it takes. None from a bAbI model, and if the model abstains.
        heading: The heading that it stands under, and the words that lead into its list. They may
            decide its sense, as "Not covered" does.
    """

    text: str
    score: float
    start: int | None = None
    end: int | None = None
    notes: tuple[str, ...] = ()
    kind: Kind | None = None
    heading: str | None = dataclasses.field(default=None, kw_only=True)

    def or_abstain(self, threshold: float) -> Answer:
        """Returns this answer or, if it scores below `threshold`, the empty one with its notes."""
        return self if self.score >= threshold else Answer("", self.score, 0, 0, self.notes)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Passage:
    """A few sentences, and where they stand.

    Attributes:
        passage: The text.
        source: The file's path within the folder or, from `read`, the position in the list.
        page: The page of a PDF, counted from 1.
        page_label: The number printed on that page, where it differs.
        heading: The headings above the passage, as in "Care > Filter".
        record: The id of a line in a JSON Lines corpus.
    """

    passage: str
    source: str | int | None = None
    page: int | None = None
    page_label: str | None = None
    heading: str | None = None
    record: str | None = None

    @property
    def place(self) -> str:
        """Where it stands, as in "pump.pdf, page 12 (printed 8), Care > Filter"."""
        page = self.page and f"page {self.page}"
        if self.page_label:
            page = f"{page} (printed {self.page_label})"
        parts = self.source, self.record and f"id {self.record}", page, self.heading
        return ", ".join(str(part) for part in parts if part is not None)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Hit(Passage):
    """A passage that search found. `score`, from 0 to 1, says how well it fits the question."""

    score: float


@dataclasses.dataclass(frozen=True)
class FoundAnswer(Passage, Answer):
    """An answer with the passage that it was found in: `passage[start:end] == text`."""

    def or_abstain(self, threshold: float) -> FoundAnswer:
        """Returns this answer or, below `threshold`, an empty one that keeps the passage."""
        if self.score >= threshold:
            return self
        return dataclasses.replace(self, text="", start=0, end=0, kind=None)


@dataclasses.dataclass(frozen=True, eq=False)
class Explanation:
    """What a model looked at while it answered.

    Attributes:
        question_tokens: The question, as the model read it.
        context_tokens: The pieces of the context that it attends over: words or sentences.
        context_spans: Each piece's slice of the context, as `(start, end)`.
        attention_labels: A name for each row of `attention`: a question token, a hop or an output
            token. Empty for a model without attention.
        attention: Weights from 0 to 1, of shape `(labels, context tokens)`.
        start: Each context token's probability of starting the answer. None from a bAbI model.
        end: Each context token's probability of ending it. None from a bAbI model.
        view: What `attention` shows, in a few words, such as "Word alignment".
        other_views: Other weights by name, each with the shape and the labels of `attention`.
        reread: The slices of the context that a second model read again, as `(start, end)`.
    """

    question_tokens: tuple[str, ...]
    context_tokens: tuple[str, ...]
    context_spans: tuple[tuple[int, int], ...]
    attention_labels: tuple[str, ...]
    attention: np.ndarray
    start: np.ndarray | None = None
    end: np.ndarray | None = None
    view: str = "Attention"
    other_views: Mapping[str, np.ndarray] = dataclasses.field(default_factory=dict)
    reread: tuple[tuple[int, int], ...] = ()
