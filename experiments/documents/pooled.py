"""Asks SQuAD 1.1's dev questions of all its paragraphs, training and dev, as one collection."""

from experiments.documents import common


def main() -> None:
    parser = common.parser(__doc__, questions=1000)
    common.add_readers(parser)
    parser.add_argument("--search", choices=["words", "hybrid"], default="words")
    flags = parser.parse_args()

    data = common.squad()
    examples = common.sample(data.dev, flags.questions)
    pooled = common.corpus("pooled", [*data.train, *data.validation, *data.dev])
    without_dev = common.corpus("training", [*data.train, *data.validation])
    documents = common.open_collection(pooled, search=flags.search)
    readers = common.readers(pooled, examples, flags, search=flags.search)
    for name in flags.models:
        others = common.open_collection(without_dev, name, search=flags.search)
        absent = common.reading(others, examples, first=0)
        readers[name]["abstained_without_the_article"] = absent["abstained"]
    result = {
        "questions": len(examples),
        "passages": documents.passages,
        "retrieved": common.retrieval(documents, examples),
    }
    common.save(f"pooled-{flags.search}", result | readers)


if __name__ == "__main__":
    main()
