"""Asks COVID-QA's questions of its 98 papers, as a folder of text files."""

from experiments.documents import common
from qa_models.inputs.sources import data_folder
from qa_models.squad.data.files import read_examples


def main() -> None:
    parser = common.parser(__doc__, questions=1380)
    common.add_readers(parser)
    parser.add_argument("--search", choices=["words", "hybrid"], default="hybrid")
    parser.add_argument("--file", default=data_folder(None) / "covid" / "covid-qa.json")
    flags = parser.parse_args()

    questions = read_examples(flags.file, need_answers=True)
    folder = common.work_folder() / "covid"
    folder.mkdir(exist_ok=True)
    for number, paper in enumerate(dict.fromkeys(example.context for example in questions)):
        common.write_if_changed(folder / f"{number}.txt", paper)

    examples = common.sample(questions, flags.questions)
    documents = common.open_collection(folder, search=flags.search)
    result = {
        "questions": len(examples),
        "passages": documents.passages,
        "retrieved": common.retrieval(documents, examples),
    }
    readers = common.readers(folder, examples, flags, search=flags.search)
    common.save(f"covid-{flags.search}", result | readers)


if __name__ == "__main__":
    main()
