"""The JSON of requests and replies, which is also their OpenAPI description."""

import datetime
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PlainValidator

from qa_models import answer
from qa_models.answerer import Answerer, MinScore, check_min_score
from qa_models.documents.collection import HITS
from qa_models.serving.explanation import Explanation

_BEST_GUESS = "The best answer, where it scores below `min_score`."
_SOURCE = "Ask only this file or folder, by its path within the documents."


def _optional(description: str | None = None) -> Any:
    """Returns a field that a reply leaves out while it is None."""
    return Field(None, description=description, exclude_if=lambda value: value is None)


class Body(BaseModel):
    """What a client sends."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)

    @property
    def characters(self) -> int:
        """How much text it adds to a batch."""
        return 0


class Question(Body):
    """A question, and which answers to give."""

    question: str = Field(examples=["Who keeps the bees?"])
    top_k: int = Field(default=1, ge=1, le=100, description="How many answers to give, at most.")
    min_score: Annotated[
        MinScore, PlainValidator(check_min_score, json_schema_input_type=MinScore)
    ] = Field(
        default="auto",
        description="Give no answer that scores below this: a number from 0 to 1, `auto` or "
        "`strict`. The server's `--min_score` sets the default.",
    )


class Query(Question):
    """A question about a passage or a story."""

    context: str = Field(examples=["The bees on the library roof are kept by Ines Varga."])
    explain: bool = Field(default=False, description="Add what the model attended to.")

    @property
    def characters(self) -> int:
        return len(self.question) + len(self.context)


class DocumentsQuestion(Question):
    """A question for the documents."""

    source: str | None = Field(default=None, description=_SOURCE)


class Search(Body):
    """A question to find passages for."""

    question: str = Field(examples=["Who keeps the bees?"])
    top_k: int = Field(default=HITS, ge=1, le=100, description="How many hits, at most.")
    source: str | None = Field(default=None, description=_SOURCE)


class TextQuery(Body):
    """Asks for a stretch of one file's text: around a passage if one is given, or from `start`."""

    source: str = Field(description="A file's path within the folder.")
    passage: str | None = Field(default=None, description="That of an answer or a hit.")
    heading: str | None = Field(default=None, description="The heading of `passage`.")
    start: int = Field(default=0, ge=0, lt=2**62, description="Counted in passages.")


class Answer(BaseModel):
    """One answer. Offsets count code points, and are null from a bAbI model."""

    model_config = ConfigDict(from_attributes=True)

    text: str
    score: float = Field(description="The model's probability for it.")
    start: int | None
    end: int | None = Field(description="Exclusive.")
    notes: list[str] = Field(description="Such as the words that a bAbI model does not know.")
    kind: answer.Kind | None = Field(description="How much it takes. Null from a bAbI model.")
    heading: str | None = Field(description="What it stands under, which may decide its sense.")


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
    close: bool | None = _optional("Where passages gave no answer: are they on the subject?")
    changed: list[str] | None = _optional("Files that are left out until they are read again.")


class Hits(BaseModel):
    """The passages that search found, best first."""

    hits: list[Hit]


class Text(BaseModel):
    """A stretch of a file, as it was indexed."""

    passages: list[Passage]
    start: int = Field(description="How many of the file's passages come before these.")
    total: int = Field(description="How many it has.")
    found: int | None = Field(description="Where in `passages` the one asked for is.")


class File(BaseModel):
    """A document that was read."""

    source: str
    passages: int
    read_at: datetime.datetime


class Skip(BaseModel):
    """A file, or a part of one, that was not read."""

    source: str
    cause: str


class Folder(BaseModel):
    """What has been read, and when."""

    name: str
    version: str = Field(description="It changes whenever the lists do.")
    checked_at: datetime.datetime = Field(description="When the index was last found up to date.")
    problem: str | None = Field(description="Why it is not being kept up to date.")
    files: list[File] | None = _optional()
    skipped: list[Skip] | None = _optional()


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

    name: str | None = Field(default=None, description="As `--model` named it, less any folders.")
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
