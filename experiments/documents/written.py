"""Makes a training file from questions that a language model wrote about software manuals.

Questions made by rule repeat the page's words, and users' questions do not. These are in a user's
words. None is about a page that `experiments.documents.manuals` scores, or about gnuplot at all.
"""

import argparse
import collections
import csv
import json
import random
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from qa_models.documents.files import read_passages
from qa_models.squad.text.encoding import read_question
from qa_models.squad.training.passage_search import PassageSearch

QUESTIONS = Path(__file__).with_suffix(".tsv")  # Model-labelled.
_HELD_OUT = 12  # One page in this many is for validation.
_HITS = 6
_WRONG_PASSAGES = 2


class Question(NamedTuple):
    """A question, with its page's passages and the place of the one that answers it."""

    file: str
    text: str
    answer: str
    page: list[str]
    place: int


def checksum(text: str) -> str:
    """Returns what the file has in place of a passage, whose text is its authors'."""
    return f"{zlib.crc32(' '.join(text.split()).encode()):08x}"


def find(answer: str, passage: str) -> int | None:
    """Returns where an answer first stands in a passage, other than as a part of a word."""
    found = re.search(rf"(?<![\w-]){re.escape(answer)}(?!\w|-\w)", passage)
    return found.start() if found else None


def read(manuals: Path, *, held_out: bool) -> Iterator[Question]:
    """Yields the questions for validation, or the others. One whose passage is gone is skipped."""
    by_file = collections.defaultdict(list)
    with QUESTIONS.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            by_file[row["file"]].append(row)
    for name, rows in by_file.items():
        if (zlib.crc32(name.encode()) % _HELD_OUT == 0) == held_out:
            page = [found.passage for found in read_passages(manuals / name)]
            places = {checksum(passage): place for place, passage in enumerate(page)}
            for row in rows:
                if (place := places.get(row["passage"])) is not None:
                    yield Question(name, row["question"], row["answer"], page, place)


def rows(questions: list[Question], rng: random.Random) -> Iterator[dict[str, Any]]:
    """Yields each question with its passage, with its neighbours too, and with wrong passages."""
    pages = {question.file: question.page for question in questions}
    passages = {read_question(passage): passage for page in pages.values() for passage in page}
    search = PassageSearch(list(passages))
    for file, text, answer, page, place in questions:
        asked, start = {"title": file, "question": text}, find(answer, page[place])
        assert start is not None
        before = page[max(place - rng.randint(0, 2), 0) : place]
        around = [*before, *page[place : place + rng.randint(2, 3)]]
        for context, shift in ([page[place]], 0), (around, sum(len(one) + 2 for one in before)):
            located = {"answer": answer, "answer_start": start + shift}
            yield asked | {"context": "\n\n".join(context)} | located
        hits = (passages[hit] for hit in search.best(read_question(text), _HITS))
        wrong = [hit for hit in hits if answer.casefold() not in hit.casefold()]
        for hit in rng.sample(wrong, min(len(wrong), _WRONG_PASSAGES)):
            yield asked | {"context": hit, "is_impossible": True}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manuals", type=Path, help="A folder with each package, unpacked.")
    parser.add_argument("output", type=Path, help="The JSON Lines file to write.")
    flags = parser.parse_args()
    questions = list(read(flags.manuals, held_out=False))
    lines = [json.dumps(row) + "\n" for row in rows(questions, random.Random(0))]
    flags.output.write_text("".join(lines), encoding="utf-8")
    print(f"Wrote {len(questions):,} questions, in {len(lines):,} rows, to {flags.output}.")


if __name__ == "__main__":
    main()
