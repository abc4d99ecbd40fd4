"""Our two readers beside two transformers, from raw text to answer."""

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
from qa_models.inputs.sources import data_folder
from qa_models.squad.data.metrics import score

SMALL, CAREFUL = "Small reader", "`careful`"
FLOAT32, INT8 = "DistilBERT, ONNX Runtime", "DistilBERT, ONNX Runtime, int8"
PYTORCH, TINYROBERTA = "DistilBERT, PyTorch", "TinyRoBERTa, PyTorch"
SIDES = SMALL, CAREFUL, INT8, FLOAT32, PYTORCH, TINYROBERTA
LONG_WORDS = 5_000

_OURS = {SMALL: "shipped", CAREFUL: "careful"}
_IN_PYTORCH = {PYTORCH: peers.DISTILBERT, TINYROBERTA: peers.TINYROBERTA}
_BATCH_SIZES = 2, 4, 16
_TRIAL_QUESTIONS = 16
_LONG_PASSAGES = 2
_COLD_PAIR = "Who keeps the bees?", "The library opened in 1911. Its bees are kept by Ines Varga."

Pairs = Sequence[tuple[str, str]]
Side = Callable[[Pairs, int], list[str]]  # The answers to the pairs, at a batch size.


class Result(NamedTuple):
    """Speeds are questions a second. The last three are not measured in PyTorch."""

    f1: float
    alone: float
    batched: float
    long_seconds: float | None = None
    cold_seconds: float | None = None
    peak_gib: float | None = None


def prepare() -> None:
    """Downloads and exports, so that no side's time includes that."""
    data_folder(None).mkdir(parents=True, exist_ok=True)
    if not _graph(INT8).exists():
        peers.export(peers.DISTILBERT, _graph(FLOAT32), _graph(INT8))


def measure(name: str, examples: Sequence[Example], count: int) -> Result:
    """Measures one side, in a new process. Each passage is given to it once, and never again.

    Args:
        name: One of `SIDES`.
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
    result = Result(score([*singly[0], *together[0]], answers)["f1"], alone, batched)
    if name in _IN_PYTORCH:
        return result

    def long_seconds() -> float:
        some: list[Example] = []
        words: list[str] = []
        while len(words) < LONG_WORDS:
            some += take(1)[0]
            words += f"{some[-1].context}\n\n".split(" ")
        pair = some[len(some) // 2].question, " ".join(words[:LONG_WORDS])
        return seconds(lambda: side([pair], 1))

    long = statistics.mean(long_seconds() for _ in range(_LONG_PASSAGES))
    return result._replace(long_seconds=long, **_cold_start(name))


def _open(name: str) -> Side:
    if name in _IN_PYTORCH:
        return peers.in_pytorch(_IN_PYTORCH[name]).answer
    if name not in _OURS:
        return peers.on_onnx_runtime(_graph(name), peers.tokenizer_of(peers.DISTILBERT)).answer
    model = qa_models.load(_OURS[name])

    def answer(pairs: Pairs, size: int) -> list[str]:
        if size == 1:
            return [model.answer(*pair, min_score=0).text for pair in pairs]
        return [one.text for one in model.answer_batch(pairs, min_score=0)]  # It picks its size.

    return answer


def _cold_start(name: str) -> dict[str, float]:
    """Times a whole command that asks one question, and then watches another for its memory."""
    question, context = _COLD_PAIR
    if name in _OURS:
        flags = f"--model={_OURS[name]}", f"--question={question}", f"--context={context}"
        command = [sys.executable, "-m", "qa_models", "ask", *flags]
    else:
        files = str(_graph(name)), peers.tokenizer_of(peers.DISTILBERT)
        command = [sys.executable, "-m", "experiments.peers", *files, question, context]
    cold = median_seconds(lambda: subprocess.run(command, check=True, capture_output=True), 5)
    peak = 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
    return {"cold_seconds": cold, "peak_gib": peak / 2**30}


def _graph(name: str) -> Path:
    return data_folder(None) / f"distilbert-squad{'-int8' * (name == INT8)}.onnx"
