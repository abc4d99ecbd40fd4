"""The JSON of requests and replies, which is also their OpenAPI description."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PlainValidator

from qa_models import answer
from qa_models.answerer import Answerer, MinScore, check_min_score
from qa_models.serving.explanation import Explanation

_BEST_GUESS = "The best answer, where it scores below `min_score`."


def _optional(description: str | None = None) -> Any:
    """Returns a field that a reply leaves out while it is None."""
    return Field(None, description=description, exclude_if=lambda value: value is None)


class Question(BaseModel):
    """A question for the documents, and which answers to give."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)

    question: str = Field(examples=["Who keeps the bees?"])
    top_k: int = Field(default=1, ge=1, le=100, description="How many answers to give, at most.")
    min_score: Annotated[
        MinScore, PlainValidator(check_min_score, json_schema_input_type=MinScore)
    ] = Field(
        default="auto",
        description="Give no answer that scores below this: a number from 0 to 1, `auto` or "
        "`strict`. The server's `--min_score` sets the default.",
    )

    @property
    def characters(self) -> int:
        """How much text the model has to read."""
        return len(self.question)


class Query(Question):
    """A question about a passage or a story."""

    context: str = Field(examples=["The bees on the library roof are kept by Ines Varga."])
    explain: bool = Field(default=False, description="Add what the model attended to.")

    @property
    def characters(self) -> int:
        return len(self.question) + len(self.context)


class Answer(BaseModel):
    """One answer. Offsets count code points, and are null from a bAbI model."""

    model_config = ConfigDict(from_attributes=True)

    text: str
    score: float = Field(description="The model's probability for it.")
    start: int | None
    end: int | None = Field(description="Exclusive.")
    notes: list[str] = Field(description="Such as the words that a bAbI model does not know.")


class Reply(BaseModel):
    """The answers, best first. There are none where all score below `min_score`."""

    answers: Sequence[Answer]
    best_guess: Answer | None = _optional(_BEST_GUESS)
    explanation: Explanation | None = _optional()

    @classmethod
    def of(cls, ranked: Sequence[answer.Answer], threshold: float) -> Self:
        """Returns the answers that reach `threshold` or, if none does, the best as a guess."""
        answers = [each for each in ranked if each.score >= threshold]
        guess = ranked[0] if ranked and not answers else None
        return cls.model_validate({"answers": answers, "best_guess": guess})


class Passage(BaseModel):
    """A few sentences of a document, and where they stand."""

    model_config = ConfigDict(from_attributes=True)

    passage: str
    source: str = Field(description="The file's path within the folder.")
    page: int | None = Field(description="Of a PDF, counted from 1.")
    page_label: str | None = Field(description="The number printed on it, where that differs.")
    heading: str | None
    record: str | None = Field(description="The id of a line in a JSON Lines corpus.")


class FoundAnswer(Passage, Answer):
    """An answer from the documents. Its offsets are into `passage`."""


class Hit(Passage):
    """A passage that search found."""

    score: float = Field(description="How well it fits the question, from 0 to 1.")


class DocumentsReply(Reply):
    """The answers, best first, and the other passages that search found."""

    answers: Sequence[FoundAnswer]
    best_guess: FoundAnswer | None = _optional(_BEST_GUESS)
    passages: list[Hit] = Field(default=[], description="Those that gave none of the answers.")


class Collection(BaseModel):
    """The size of the documents that are served."""

    files: int
    passages: int


class Example(BaseModel):
    """A question that the model answers rightly."""

    question: str
    context: str


class Description(BaseModel):
    """The model that is served."""

    dataset: str = Field(description="Its kind: `squad` for a reader, `babi` for a story model.")
    preset: str | None
    task: str | None = Field(description="The bAbI tasks that it was trained on.")
    source: str | None = Field(description="Of its training data. `sample` is generated data.")
    thresholds: dict[str, float] = Field(description="What `auto` and `strict` stand for.")
    examples: list[Example]
    known_words: list[str] = Field(description="A story model's vocabulary.")
    documents: Collection | None = None

    @classmethod
    def of(cls, model: Answerer) -> Self:
        """Describes `model`."""
        return cls(
            dataset=model.dataset,
            preset=model.preset,
            task=model.task,
            source=model.source,
            thresholds=dict(model.thresholds),
            examples=[Example(question=asked, context=text) for asked, text in model.examples],
            known_words=sorted(model.known_words),
        )


class Refusal(BaseModel):
    """Why a request got no answer."""

    detail: str


class Health(BaseModel):
    """The server is up, with this kind of model."""

    status: Literal["ok"]
    dataset: str
