"""Makes the readers' training file of questions about handbooks, contracts, tables and manuals.

The questions in `training/` are model-labelled, and none is about a file that is scored.
"""

import argparse
import csv
import dataclasses
import functools
import itertools
import random
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from experiments.documents import common, table_questions
from qa_models.answer import Passage
from qa_models.documents import training_examples
from qa_models.documents.files import read_passages
from qa_models.documents.training_examples import placed
from qa_models.inputs.examples import Example, Reference
from qa_models.inputs.sources import data_folder

QUESTIONS = Path(__file__).with_name("training")
_CELLS = 1_300
_Span = tuple[int, int]


def rows(name: str) -> list[dict[str, str]]:
    with (QUESTIONS / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def places(quote: str, text: str) -> list[_Span]:
    """Returns where a quotation stands, other than inside a word. A "…" leaves out its middle."""
    parts = (r"\s+".join(map(re.escape, part.split())) for part in quote.split("…"))
    pattern = rf"(?<!\w){'.*?'.join(parts)}(?!\w)"
    return [found.span() for found in re.finditer(pattern, text, re.DOTALL)]


def locate(answer: str, near: str, page: list[Passage]) -> tuple[Passage, _Span] | None:
    """Returns the place of an answer. Of several, it is the one nearest to the words `near`."""

    def distance(text: str, start: int) -> tuple[int, int]:
        between = (text[min(a, start) : max(a, start)] for a, _ in places(near, text))
        return min(((part.count("\n"), len(part)) for part in between), default=(10**6, 0))

    found = [(one, span) for one in page for span in places(answer, one.passage)]
    return min(found, key=lambda f: distance(f[0].passage, f[1][0]) if near else 0, default=None)


@functools.cache
def _page(folder: Path, source: str) -> list[Passage]:
    read = (one for one in read_passages(folder / source) if isinstance(one, Passage))
    return [dataclasses.replace(one, source=source) for one in read]


def _written(name: str, folder: Path, rng: random.Random) -> Iterator[Example]:
    """Yields each question with its passage, and with passages that do not answer it."""
    sources = sorted({row["source"] for row in rows(name)})
    documents = common.open_collection(folder, include=sources, search="words")
    for row in rows(name):
        source, answer = row["source"], row["answer"]
        found = locate(answer or row["near"], answer and row["near"], _page(folder, source))
        if found is None:
            continue
        (passage, span), question = found, Example("", row["question"], "", group=source)
        right = placed(question, passage, span if answer else None)
        if name == "made" and rng.random() < 0.4:
            yield from _naming_documents(right, _page(folder, rng.choice(sources))[0], passage, rng)
        else:
            yield right
        # Another document's question, such as "late fee", may well have an answer here.
        hits = documents.search(row["question"], 4, source=source.partition("/")[0])
        others = list(training_examples.wrong(right, hits))[:3]
        yield from rng.sample(others, min(len(others), 1)) if answer else ()
        if row["kind"] in ("cell", "value") and rng.random() < 0.5:
            yield from training_examples.wrong(right, [_without(passage, span)])


def _naming_documents(
    right: Example, other: Passage, own: Passage, rng: random.Random
) -> Iterator[Example]:
    """Yields a question that names its document and, sometimes, one that names another."""
    form = rng.choice(["{1} {0}", "{0} {1}", "{0} for {1}", "{0} in the {1}", "{0} at {1}"])

    def naming(passage: Passage) -> str:
        title = re.findall(r"\w+", (passage.heading or "").partition(" > ")[0].lower())
        name = rng.choice([title[:1], title[:2], str(passage.source)[:-3].split("-")])
        return form.format(right.question.rstrip("?"), " ".join(name))

    yield dataclasses.replace(right, question=naming(own))
    if other.source != own.source and rng.random() < 0.4:
        yield placed(dataclasses.replace(right, question=naming(other)), own, None)


def _without(passage: Passage, span: _Span) -> Passage:
    """Returns a passage less the sentence or the row that holds a span."""
    text = passage.passage
    ends = [0, *(end.end() for end in re.finditer(r"\n\n|(?<=\w\w\.) (?=[A-Z])", text)), len(text)]
    start, end = max(e for e in ends if e <= span[0]), min(e for e in ends if e >= span[1])
    return dataclasses.replace(passage, passage=(text[:start] + text[end:]).strip() or "-")


def _manuals(folder: Path, rng: random.Random) -> Iterator[Example]:
    """Takes every other page, since manuals would otherwise outweigh the rest."""
    own = [row for row in rows("manuals") if zlib.crc32(row["source"].encode()) % 2]
    files = {row["source"] for row in own}
    documents = common.open_collection(folder, include=files, search="words")
    questions = (
        Example(str(n), row["question"], "", (Reference(row["answer"]),), source=row["source"])
        for n, row in enumerate(own)
    )
    found = training_examples.find(documents, questions)
    return (one for one in found if one.answers or rng.random() < 0.25)


def _near_misses() -> Iterator[Example]:
    """Yields short passages, each with a question that it answers and one that it only seems to."""
    for row in rows("near_misses"):
        passage = Passage(passage=row["passage"])
        for span in places(row["answer"], row["passage"])[:1]:
            yield placed(Example("", row["question"], "", group="pairs"), passage, span)
            yield placed(Example("", row["near_miss"], "", group="pairs"), passage, None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="The JSON Lines file to write.")
    output, data, rng = parser.parse_args().output, data_folder(None), random.Random(0)
    made = QUESTIONS / "made"
    pages = [one for file in sorted(made.iterdir()) for one in _page(made, file.name)]
    examples = [
        *_written("handbooks", data / "handbooks", rng),
        *_written("made", made, rng),
        *itertools.islice(table_questions.generate(pages, rng), _CELLS),
        *_near_misses(),
        *_manuals(data / "manuals", rng),
    ]
    training_examples.write(examples, output)
    print(f"Wrote {len(examples):,} examples to {output}.")


if __name__ == "__main__":
    main()
