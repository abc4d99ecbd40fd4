"""An `Explanation` as JSON, at a size that a reply can carry."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field

from qa_models import answer

_MAX_TOKENS = 1_000


class Explanation(BaseModel):
    """What the model looked at. Of a long context, it covers the parts that mattered most."""

    question_tokens: list[str]
    context_tokens: list[str] = Field(description="Words or sentences.")
    context_spans: list[tuple[int, int]] = Field(description="Each token's slice of the context.")
    context_positions: list[int] = Field(description="Each token's index among all the context's.")
    attention_labels: list[str] = Field(description="A name for each row of `attention`.")
    attention: list[list[float]] = Field(description="A row a label, a column a context token.")
    start: list[float] | None = Field(description="Each token's probability of being the first.")
    end: list[float] | None = Field(description="Each token's probability of being the last.")
    view: str = Field(description="What `attention` shows.")
    other_views: dict[str, list[list[float]]] = Field(description="Each is like `attention`.")
    reread: list[tuple[int, int]] = Field(description="The slices that a second model read again.")

    @classmethod
    def of(cls, seen: answer.Explanation, answers: Sequence[answer.Answer]) -> "Explanation":
        """Returns the part of `seen` that bears on `answers`."""
        kept = np.sort(np.argsort(_irrelevance(seen, answers), kind="stable")[:_MAX_TOKENS])
        # Weights that are spread over a long text are all small.
        decimals = max(4, len(str(len(seen.context_tokens))) + 1)

        def numbers(array: np.ndarray) -> list:
            return array[..., kept].astype(float).round(decimals).tolist()

        return cls(
            question_tokens=list(seen.question_tokens),
            context_tokens=[seen.context_tokens[index] for index in kept],
            context_spans=[seen.context_spans[index] for index in kept],
            context_positions=kept.tolist(),
            attention_labels=list(seen.attention_labels),
            attention=numbers(seen.attention) if seen.attention_labels else [],
            start=None if seen.start is None else numbers(seen.start),
            end=None if seen.end is None else numbers(seen.end),
            view=seen.view,
            other_views={name: numbers(weights) for name, weights in seen.other_views.items()},
            reread=list(seen.reread),
        )


def _irrelevance(seen: answer.Explanation, answers: Sequence[answer.Answer]) -> np.ndarray:
    """Returns `(context tokens,)`, lowest for the tokens to keep."""
    positions = np.arange(len(seen.context_tokens))
    if seen.start is None:  # A story's facts may lie far apart, and its last ones are newest.
        return -seen.attention.max(axis=0) if seen.attention_labels else -positions
    ends = [end for _, end in seen.context_spans]
    distances = np.full(len(positions), len(positions))
    for first in np.searchsorted(ends, [each.start or 0 for each in answers], side="right"):
        distances = np.minimum(distances, abs(positions - first))
    return distances
