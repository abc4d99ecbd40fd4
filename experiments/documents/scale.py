"""Peak memory while indexing by words, and a question's time, for collections of several sizes.

The passages are SQuAD's sentences, five at a time at random. The questions are its dev questions.
"""

import json
import multiprocessing
import random
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from experiments.documents import common
from experiments.meters import watch_memory
from qa_models import Documents


def measure(corpus: Path, questions: Sequence[str], models: Sequence[str]) -> dict[str, float]:
    """Call it in a new process. Times are the processor's, so other work disturbs them less."""
    peak, began = watch_memory(), time.process_time()
    documents = Documents(corpus, None, corpus.parent / "index", search="words")
    result = {
        "passages": documents.passages,
        "indexing_cpu_seconds": time.process_time() - began,
        "indexing_peak_gib": peak(),
        "search_cpu_ms": _median_ms(documents.search, questions),
    }
    for name in models:
        documents = Documents(corpus, name, corpus.parent / "index", search="words")
        result[f"{name}_cpu_ms"] = _median_ms(documents.answer, questions)
    return result


def _median_ms(ask: Callable[[str], object], questions: Sequence[str]) -> float:
    times = []
    for question in questions:
        began = time.process_time()
        ask(question)
        times.append(1000 * (time.process_time() - began))
    return statistics.median(times)


def main() -> None:
    parser = common.parser(__doc__, questions=200)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--models", nargs="*", default=["shipped", "careful"])
    flags = parser.parse_args()

    data = common.squad()
    paragraphs = dict.fromkeys(example.context for example in [*data.train, *data.dev])
    split = (part for text in paragraphs for part in re.split(r"(?<=[.!?]) (?=[A-Z])", text))
    sentences = [sentence for sentence in split if len(sentence) < 255]  # Five make one passage.
    questions = [example.question for example in common.sample(data.dev, flags.questions)]
    results = {}
    for size in flags.sizes:
        with tempfile.TemporaryDirectory(dir=common.work_folder()) as folder:
            corpus, generator = Path(folder, "corpus.jsonl"), random.Random(0)
            with corpus.open("w", encoding="utf-8") as file:
                for number in range(size):
                    text = " ".join(generator.choices(sentences, k=5))
                    print(json.dumps({"id": number, "text": text}), file=file)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                results[str(size)] = pool.submit(measure, corpus, questions, flags.models).result()
    common.save("scale", {"questions": len(questions), **results})


if __name__ == "__main__":
    main()
