"""Asks the manuals of five Debian packages. docs/documents.md says how to unpack them."""

import json
from pathlib import Path

from experiments.documents import common, compare
from qa_models.documents.evaluation import right_rank
from qa_models.inputs.examples import Example, Reference

QUESTIONS = Path(__file__).with_name("manual_questions.jsonl")  # Model-labelled.


def files() -> dict[str, str]:
    """Returns the file that each question is about, by the question's id."""
    return {row["id"]: f"{row['package']}/{row['file']}" for row in _rows()}


def questions(half: str) -> list[Example]:
    """Returns the questions to "choose" on, or those to "report"."""
    own = (row for row in _rows() if row["half"] == half)
    return [Example(row["id"], row["question"], "", (Reference(row["answer"]),)) for row in own]


def _rows() -> list[dict[str, str]]:
    return [json.loads(line) for line in QUESTIONS.read_text(encoding="utf-8").splitlines()]


def main() -> None:
    parser = common.parser(__doc__, questions=80)
    common.add_readers(parser)
    parser.add_argument("manuals", type=Path, help="A folder with a folder for each package.")
    parser.add_argument("--half", choices=["choose", "report"], default="report")
    parser.add_argument("--searches", nargs="+", default=["words", "hybrid"])
    help = "Index every file of the packages, and not only those that questions are about."
    parser.add_argument("--whole", action="store_true", help=help)
    flags = parser.parse_args()

    labelled = files()
    include = None if flags.whole else set(labelled.values())
    examples = common.sample(questions(flags.half), flags.questions)

    result: dict[str, object] = {"questions": len(examples)}
    for search in flags.searches:
        documents = common.open_collection(flags.manuals, include=include, search=search)
        anywhere, in_file = [], []
        for example in examples:
            hits = documents.search(example.question, 20)
            own = [hit for hit in hits if hit.source == labelled[example.id]]
            rank = right_rank(example, own)
            anywhere.append(right_rank(example, hits))
            in_file.append(rank and hits.index(own[rank - 1]) + 1)
        result |= {"files": documents.files, "passages": documents.passages}
        result[search] = {
            "in_any_file": common.shares_found(anywhere),
            "in_the_labelled_file": common.shares_found(in_file),
        }
    search = flags.searches[-1]
    result |= compare.readers(flags.manuals, examples, flags, include=include, search=search)
    common.save(f"manuals-{flags.half}{'-whole' * flags.whole}", result)


if __name__ == "__main__":
    main()
