"""What the measurements of documents share: their data, their scores and their result files."""

import argparse
import json
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from experiments import bench_answering, peers
from qa_models import Documents
from qa_models.answer import Hit
from qa_models.documents.evaluation import right_rank
from qa_models.inputs.examples import Example
from qa_models.inputs.sources import data_folder
from qa_models.squad.config import SquadConfig
from qa_models.squad.data.metrics import score
from qa_models.squad.data.sources import Data, load_data

RESULTS = Path(__file__).parents[1] / "results"
_PEER = "tinyroberta-int8"
_RANKS = 1, 5, 8, 20


def parser(description: str | None, questions: int) -> argparse.ArgumentParser:
    """Returns a parser with the flag for the sample's size."""
    flags = argparse.ArgumentParser(description=description)
    flags.add_argument("--questions", type=int, default=questions, help="The sample's size.")
    return flags


def add_readers(flags: argparse.ArgumentParser) -> None:
    flags.add_argument("--models", nargs="*", default=["shipped", "careful"])
    help = "How many of the questions the peer answers too. It needs the extra `bench`."
    flags.add_argument("--peer_questions", type=int, default=0, help=help)


def work_folder() -> Path:
    """Returns where collections and their indexes are kept, so that a later run finds them."""
    folder = data_folder(None) / "documents"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def open_collection(path: Path, model: Any = None, **options: Any) -> Documents:
    return Documents(path, model, work_folder() / "indexes", **options)


def squad() -> Data:
    data = load_data(SquadConfig())
    if data.source == "sample":
        raise SystemExit("This needs SQuAD itself, not the generated sample.")
    return data


def corpus(name: str, examples: Iterable[Example]) -> Path:
    """Returns a corpus of the examples' paragraphs. It is written again only if it differs."""
    titles = {example.context: example.group.replace("_", " ") for example in examples}
    rows = ({"id": n, "title": titles[text], "text": text} for n, text in enumerate(titles))
    path = work_folder() / f"{name}.jsonl"
    write_if_changed(path, "".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_if_changed(path: Path, text: str) -> None:
    if not path.exists() or path.read_bytes() != text.encode():
        path.write_bytes(text.encode())


def sample(examples: Sequence[Example], size: int) -> list[Example]:
    """Returns a seeded sample. A smaller one is the beginning of a larger one."""
    return random.Random(0).sample(examples, len(examples))[:size]


def shares_found(ranks: Sequence[int | None]) -> dict[str, float]:
    """Returns the percentage of questions whose right passage is among the first few."""
    return {
        f"first_{n}": 100 * statistics.mean(rank is not None and rank <= n for rank in ranks)
        for n in _RANKS
    }


def retrieval(documents: Documents, examples: Sequence[Example]) -> dict[str, float]:
    hits = (documents.search(example.question, max(_RANKS)) for example in examples)
    return shares_found(list(map(right_rank, examples, hits)))


def reading(documents: Documents, examples: Sequence[Example], first: int) -> dict[str, float]:
    """Returns F1 and speed. `f1_on_peers_questions` is over the `first` questions alone."""
    documents.answer("What warms every cache?")
    began = time.perf_counter()
    found = {e.id: documents.answer(e.question, min_score=0) for e in examples}
    seconds = time.perf_counter() - began
    always = {id_: answer.text for id_, answer in found.items()}
    auto = {id_: answer.or_abstain(documents.threshold()).text for id_, answer in found.items()}
    result = score(examples, always) | {
        "f1_with_auto": score(examples, auto)["f1"],
        "abstained": 100 * statistics.mean(not text for text in auto.values()),
        "questions_a_second": len(examples) / seconds,
    }
    if first:
        result["f1_on_peers_questions"] = score(examples[:first], always)["f1"]
    return result


def peer() -> Callable[[str, Sequence[Hit]], tuple[str, bool]]:
    """Returns what asks TinyRoBERTa, in int8, of our own hits. Its first use needs PyTorch."""
    bench_answering.prepare(_PEER, sys.executable)
    graph, tokenizer = bench_answering.peer_files(_PEER)
    opened = peers.on_onnx_runtime(graph, str(tokenizer))
    return lambda question, hits: opened.best_of(question, [hit.passage for hit in hits])


def readers(
    path: Path, examples: Sequence[Example], flags: argparse.Namespace, **options: Any
) -> dict[str, dict[str, float]]:
    """Returns the scores of each of `--models` on a collection, and the peer's if it is wanted."""
    results = {
        name: reading(open_collection(path, name, **options), examples, flags.peer_questions)
        for name in flags.models
    }
    if some := examples[: flags.peer_questions]:
        documents, answer = open_collection(path, **options), peer()
        began = time.perf_counter()
        texts = {e.id: answer(e.question, documents.search(e.question))[0] for e in some}
        speed = len(some) / (time.perf_counter() - began)
        results["peer"] = {
            "questions": len(some),
            **score(some, texts),
            "questions_a_second": speed,
        }
    return results


def save(name: str, result: dict[str, Any], keep: bool = False) -> None:
    """Prints a result, and writes it to `experiments/results/documents-<name>.json`.

    With `keep`, what the file has under other keys stays.
    """
    path = RESULTS / f"documents-{name}.json"
    if keep and path.exists():
        result = json.loads(path.read_bytes()) | result
    rounded = json.loads(json.dumps(result), parse_float=lambda text: round(float(text), 3))
    text = json.dumps(rounded, indent=2)
    path.write_text(text + "\n", encoding="utf-8")
    print(text)
