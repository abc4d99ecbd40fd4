"""Our two readers beside two transformers, from raw text to answer.

A side is one checkpoint in one precision. Its F1 is that of the very answers that are timed.
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

import qa_models
from experiments import peers
from experiments.meters import median_seconds, seconds
from qa_models.inputs.examples import Example
from qa_models.inputs.hub import hub_file
from qa_models.inputs.sources import data_folder
from qa_models.squad.data.metrics import score

LABELS = {
    "shipped": "Small reader",
    "careful": "`careful`",
    "distilbert-int8": "DistilBERT, int8",
    "tinyroberta-int8": "TinyRoBERTa, int8",
    "distilbert": "DistilBERT, float32",
    "tinyroberta": "TinyRoBERTa, float32",
}
OURS, BASELINE = ("shipped", "careful"), "distilbert-int8"
LONG_WORDS = 5_000

_PEERS = {
    "distilbert": (peers.DISTILBERT, "distilbert-squad"),
    "tinyroberta": (peers.TINYROBERTA, "tinyroberta-squad2"),
}
_BATCH_SIZES = 2, 4, 16
_TRIAL_QUESTIONS = 16
_LONG_PASSAGES = 2
_COLD_PAIR = "Who keeps the bees?", "The library opened in 1911. Its bees are kept by Ines Varga."

Pairs = Sequence[tuple[str, str]]
Side = Callable[[Pairs, int], list[str]]  # The answers to the pairs, at a batch size.


class Result(NamedTuple):
    """Speeds are questions a second. `f1_error` is F1's standard error over the questions."""

    f1: float
    f1_error: float
    alone: float
    batched: float
    long_seconds: float
    cold_seconds: float
    peak_gib: float


def prepare(name: str, python: str) -> None:
    """Exports a peer once, with a Python that has PyTorch, so that no side's time includes that."""
    if name not in OURS and not peer_files(name)[0].exists():
        data_folder(None).mkdir(parents=True, exist_ok=True)
        peer = name.removesuffix("-int8")
        arguments = _PEERS[peer][0], peer_files(peer)[0], peer_files(f"{peer}-int8")[0]
        subprocess.run([python, "-m", "experiments.peers", "export", *arguments], check=True)


def measure(name: str, examples: Sequence[Example], count: int) -> Result:
    """Measures one side, in a new process. Each passage is given to it once, and never again.

    Args:
        name: One of `LABELS`.
        examples: Questions about different passages, of which it takes what it needs.
        count: How many to time one at a time, and again in batches.
    """
    side, unseen = _open(name), iter(examples)

    def take(number: int) -> tuple[list[Example], Pairs]:
        some = [next(unseen) for _ in range(number)]
        return some, [(example.question, example.context) for example in some]

    answers: dict[str, str] = {}

    def speed(some: list[Example], pairs: Pairs, size: int) -> float:
        began = time.perf_counter()
        texts = side(pairs, size)
        answers.update(zip((example.id for example in some), texts, strict=True))
        return len(pairs) / (time.perf_counter() - began)

    singly, together = take(count), take(count)
    side(take(_TRIAL_QUESTIONS)[1], 1)  # Warms up.
    trials = {size: take(_TRIAL_QUESTIONS)[1] for size in _BATCH_SIZES}

    def seconds_a_character(size: int) -> float:
        return seconds(lambda: side(trials[size], size)) / sum(len(c) for _, c in trials[size])

    size = min(trials, key=seconds_a_character)
    alone, batched = speed(*singly, 1), speed(*together, size)
    f1s = [score([example], answers)["f1"] for example in (*singly[0], *together[0])]

    def long_seconds() -> float:
        some: list[Example] = []
        words: list[str] = []
        while len(words) < LONG_WORDS:
            some += take(1)[0]
            words += f"{some[-1].context}\n\n".split(" ")
        pair = some[len(some) // 2].question, " ".join(words[:LONG_WORDS])
        return seconds(lambda: side([pair], 1))

    long = statistics.mean(long_seconds() for _ in range(_LONG_PASSAGES))
    error = statistics.stdev(f1s) / len(f1s) ** 0.5
    return Result(statistics.mean(f1s), error, alone, batched, long, *_cold_start(name))


def _open(name: str) -> Side:
    if name not in OURS:
        graph, tokenizer = peer_files(name)
        return peers.on_onnx_runtime(graph, str(tokenizer)).answer
    model = qa_models.load(name)

    def answer(pairs: Pairs, size: int) -> list[str]:
        if size == 1:
            return [model.answer(*pair, min_score=0).text for pair in pairs]
        return [one.text for one in model.answer_batch(pairs, min_score=0)]  # It picks its size.

    return answer


def _cold_start(name: str) -> tuple[float, float]:
    """Times a whole command that asks one question, and then watches another for its memory."""
    question, context = _COLD_PAIR
    if name in OURS:
        flags = f"--model={name}", f"--question={question}", f"--context={context}"
        command = [sys.executable, "-m", "qa_models", "ask", *flags]
    else:
        files = map(str, peer_files(name))
        command = [sys.executable, "-m", "experiments.peers", "ask", *files, question, context]
    cold = median_seconds(lambda: subprocess.run(command, check=True, capture_output=True), 5)
    peak = 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
    return cold, peak / 2**30


def peer_files(name: str) -> tuple[Path, Path]:
    """Returns a peer's graph and its tokenizer."""
    model, stem = _PEERS[peer := name.removesuffix("-int8")]
    return data_folder(None) / f"{name.replace(peer, stem)}.onnx", hub_file(model, "tokenizer.json")
