"""The model-labelled questions that documents are measured by, and when an answer is right."""

import functools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from experiments.documents import common
from qa_models import Documents
from qa_models.documents.blocks import tidy
from qa_models.inputs.sources import data_folder

FOLDER = Path(__file__).with_name("measure")
MOST_WORDS = {"value": 40, "yes_no": 70, "cell": 12, "how_to": 70, "list": 160}
KINDS = *MOST_WORDS, "none"
_MANUAL_WORDS = 70


class Question(NamedTuple):
    """A question, and what its answer needs.

    Attributes:
        text: The question.
        collection: The folder that it is asked of.
        source: The file that it is about, within that.
        kind: One of `KINDS`, or "manual".
        needs: An answer must hold one string of each list. Empty if there is no answer.
        near_miss: For one with no answer, whether a passage looks as if it had one.
    """

    text: str
    collection: str
    source: str
    kind: str
    needs: list[list[str]]
    near_miss: bool = False

    def is_right(self, answer: str) -> bool:
        """Whether an answer holds what is needed, within its kind's limit of words."""
        if not self.needs:
            return not answer
        words = sum(any(map(str.isalnum, word)) for word in answer.split())
        return words <= MOST_WORDS.get(self.kind, _MANUAL_WORDS) and self.is_held_by(answer)

    def is_held_by(self, text: str) -> bool:
        """Whether a text has what is needed. A manual's command must have its case and marks."""
        exact, text = self.kind == "manual", _plain(text)
        start, end = (r"(?<![\w-])", r"(?!\w)") if exact or self.kind == "cell" else ("", "")

        def holds(needed: str) -> bool:
            pattern = start + re.escape(_plain(needed)) + end
            return bool(re.search(pattern, text, 0 if exact else re.IGNORECASE))

        return all(any(map(holds, choices)) for choices in self.needs)


def on_handbooks(half: str) -> list[Question]:
    """Returns the questions about handbooks and office files to "choose" on, or to "report"."""
    questions = []
    for row in _rows("questions", half):
        collection, _, source = row["source"].partition("/")
        rest = row["kind"], row["needs"], row.get("near_miss", False)
        questions.append(Question(row["question"], collection, source, *rest))
    return questions


def on_manuals(half: str) -> list[Question]:
    """Returns those about software manuals."""
    return [
        Question(row["question"], "manuals", _file(row), "manual", [[row["answer"]]])
        for row in _rows("manual_questions", half)
    ]


@functools.cache
def collection(name: str, search: str = "hybrid") -> Documents:
    """Opens a collection. Of the manuals, it has the files that questions are about."""
    if name == "manuals":
        files = {_file(row) for row in _rows("manual_questions", None)}
        return common.open_collection(data_folder(None) / name, include=files, search=search)
    parent = FOLDER if name == "office" else data_folder(None) / "handbooks"
    return common.open_collection(parent / name, search=search)


def _rows(name: str, half: str | None) -> Iterator[dict[str, Any]]:
    lines = (FOLDER / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return (row for row in map(json.loads, lines) if half in (None, row["half"]))


def _file(row: dict[str, Any]) -> str:
    return f"{row['package']}/{row['file']}"


def _plain(text: str) -> str:
    typed = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
    return " ".join(tidy(text).translate(typed).split())
