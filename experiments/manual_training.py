"""Makes training questions by rule from software manuals: `python -m experiments.manual_training`.

A manual answers "how do I" with a term that stands before its description, or with a command
after a colon. Wikipedia has neither. The pages that `experiments.documents.manuals` asks about
are left out, and so is any passage that one of them repeats.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qa_models.documents.files import read_passages

_SCORED = Path(__file__).with_name("documents") / "manual_questions.jsonl"
_PAGES = {
    "git-doc": "**/git*.html",
    "postgresql-doc-15": "**/html/*.html",
    "python3-doc": "**/html/library/*.html",
}
_MOST_A_PACKAGE = 1_800
_UNANSWERABLE = 0.15

_DEFINITION = re.compile(r"(?P<term>[^\n]{1,120})\n(?P<verb>[A-Z][a-z]+) (?P<rest>[^\n]{12,})")
_COMMAND = re.compile(
    r"\b[Tt]o (?P<aim>[a-z]+ [^.,:\n]{10,90})[^.\n]{0,60}:\n\n(?:\$ |>>> )?"
    r"(?P<command>[^\n]{4,70}[^\n.:])(?:\n\n|$)"
)
_NOT_A_VERB = re.compile(r"The|An?|This|These|If|When|By|In|For|With|Same|Like|See|Only|It|As|On")
_TO_DO = "How do I {}?", "How can I {}?", "What do I use to {}?", "I want to {}. What do I need?"
_THAT_DOES = "Which {kind} lets me {}?", "What {kind} is there to {}?", "Which {kind} will {}?"

Row = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manuals", type=Path, help="A folder with each package, unpacked.")
    parser.add_argument("output", type=Path, help="The JSON Lines file to write.")
    flags = parser.parse_args()
    asked = map(json.loads, _SCORED.read_text(encoding="utf-8").splitlines())
    scored = {flags.manuals / row["package"] / row["file"] for row in asked}
    rng, rows = random.Random(0), []
    for package, pattern in _PAGES.items():
        pages = sorted(page for page in (flags.manuals / package).glob(pattern) if page.is_file())
        seen = {passage for page in scored.intersection(pages) for passage in _passages(page)}
        found: list[Row] = []
        for page in pages:
            passages = [passage for passage in _passages(page) if passage not in seen]
            seen.update(passages)
            made = [{"title": page.stem, **row} for row in questions(passages, rng)]
            found += rng.sample(made, min(len(made), 40))  # So that no long page stands for all.
        rows += rng.sample(found, min(len(found), _MOST_A_PACKAGE))
    flags.output.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    print(f"Wrote {len(rows):,} questions to {flags.output}.")


def questions(passages: list[str], rng: random.Random) -> Iterator[Row]:
    """Yields a question for each passage that defines a term or introduces a command."""
    for index, passage in enumerate(passages):
        before, after = (passages[:index][-2:], passages[index + 1 : index + 3])
        before, after = before[rng.randint(0, 2) :], after[: rng.randint(0, 2)]
        if command := _COMMAND.search(passage):
            question = rng.choice(_TO_DO[:2]).format(_reworded(command["aim"], rng))
            answer, start = command["command"], command.start("command")
        elif (defined := _DEFINITION.match(passage)) and not _NOT_A_VERB.fullmatch(defined["verb"]):
            answer = re.split(r" ?\(| → ", defined["term"])[0]
            verb = re.sub(r"(?<![su])s$", "", re.sub("ies$", "y", defined["verb"].lower()))
            aim = f"{verb} {_reworded(defined['rest'], rng)}"
            kind = "function" if f"{answer}(" in passage else rng.choice(["option", "setting"])
            kind = rng.choice(["option", "flag", "switch"]) if answer.startswith("-") else kind
            question, start = rng.choice(_TO_DO + _THAT_DOES).format(aim, kind=kind), 0
            passage = passage.replace("\n", rng.choice(["\n", "\n\n", "\n    ", ": "]), 1)
        else:
            continue
        if not 0 < len(answer.split()) <= 10:
            continue
        if (before or after) and rng.random() < _UNANSWERABLE:
            context = "\n\n".join(before + after)
            yield {"question": question, "context": context, "is_impossible": True}
        else:
            start += sum(len(other) + 2 for other in before)
            context = "\n\n".join([*before, passage, *after])
            yield {
                "question": question,
                "context": context,
                "answer": answer,
                "answer_start": start,
            }


def _reworded(text: str, rng: random.Random) -> str:
    """Returns the start of the first clause with words left out, as a reader repeats only some."""
    words = re.split(r"[.;:,](?: |$)| \(", text)[0].split()[: rng.randint(5, 12)]
    return " ".join([word for word in words if rng.random() > 0.2] or words)


def _passages(page: Path) -> list[str]:
    return [found.passage for found in read_passages(page)]


if __name__ == "__main__":
    main()
