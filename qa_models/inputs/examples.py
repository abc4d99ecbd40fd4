"""A question about a text, as every kind of file gives it."""

import dataclasses


@dataclasses.dataclass(frozen=True, slots=True)
class Reference:
    """A right answer. `start` is where it stands in the context, or None if it is not there."""

    text: str
    start: int | None = None


@dataclasses.dataclass(frozen=True, slots=True)
class Example:
    """One question.

    Attributes:
        id: Unique in its file.
        question: The question, never blank.
        context: The passage or story, never blank.
        answers: The right answers. Empty in a file that is only to be answered.
        group: The article or story. Validation takes groups whole.
        unanswerable: Whether the context holds no answer, as in SQuAD 2.0. Then `answers` is empty.
        source: The file or folder to ask, for a question about documents. None is all of them.
    """

    id: str
    question: str
    context: str
    answers: tuple[Reference, ...] = ()
    group: str = ""
    unanswerable: bool = False
    source: str | None = None
