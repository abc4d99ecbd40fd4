"""The JSON of requests and replies, which is also their OpenAPI description."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from qa_models import answer

MAX_EXPLAINED_TOKENS = 1_000


class Query(BaseModel):
    """A question about a passage or a story."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)

    question: str = Field(examples=["Who keeps the bees?"])
    context: str = Field(examples=["The bees on the library roof are kept by Ines Varga."])
    top_k: int = Field(1, ge=1, le=100, description="How many answers to give, at most.")
    min_score: float = Field(0, ge=0, le=1, description="Give no answer that scores below this.")
    explain: bool = Field(False, description="Add what the model attended to.")


class Answer(BaseModel):
    """One answer. Offsets count code points, and are null from a bAbI model."""

    model_config = ConfigDict(from_attributes=True)

    text: str
    score: float = Field(description="The model's probability for it.")
    start: int | None
    end: int | None = Field(description="Exclusive.")


class Explanation(BaseModel):
    """What the model looked at. Of a long context, it covers the part that mattered most."""

    question_tokens: list[str]
    context_tokens: list[str] = Field(description="Words or sentences.")
    context_spans: list[tuple[int, int]] = Field(description="Each token's slice of the context.")
    attention_labels: list[str] = Field(description="A name for each row of `attention`.")
    attention: list[list[float]] = Field(description="A row a label, a column a context token.")
    start: list[float] | None = Field(description="Each token's probability of being the first.")
    end: list[float] | None = Field(description="Each token's probability of being the last.")

    @classmethod
    def of(cls, seen: answer.Explanation) -> "Explanation":
        """Returns `seen` at a size that a reply can carry."""
        kept = _tokens_to_keep(seen)

        def numbers(array: np.ndarray | None) -> list | None:
            return None if array is None else array[..., kept].astype(float).round(4).tolist()

        return cls(
            question_tokens=list(seen.question_tokens),
            context_tokens=[seen.context_tokens[index] for index in kept],
            context_spans=[seen.context_spans[index] for index in kept],
            attention_labels=list(seen.attention_labels),
            attention=(numbers(seen.attention) if seen.attention_labels else None) or [],
            start=numbers(seen.start),
            end=numbers(seen.end),
        )


class Reply(BaseModel):
    """The answers, best first. There are none where all score below `min_score`."""

    answers: list[Answer]
    explanation: Explanation | None = Field(None, exclude_if=lambda value: value is None)


class Refusal(BaseModel):
    """Why a request got no answer."""

    detail: str


class Health(BaseModel):
    """The server is up, with this kind of model."""

    status: Literal["ok"]
    dataset: str


def _tokens_to_keep(seen: answer.Explanation) -> np.ndarray:
    count, most = len(seen.context_tokens), MAX_EXPLAINED_TOKENS
    if count <= most or (seen.start is None and not seen.attention_labels):
        return np.arange(count)[-most:]
    if seen.start is None:  # A story's supporting facts may lie far apart.
        return np.sort(np.argsort(seen.attention.max(axis=0), kind="stable")[-most:])
    first = np.clip(seen.start.argmax() - most // 2, 0, count - most)
    return np.arange(first, first + most)
