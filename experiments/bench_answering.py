"""The shipped reader beside DistilBERT, from raw text to answer."""

import functools
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from experiments.meters import seconds, watch_memory
from qa_models.inputs.examples import Example
from qa_models.inputs.sources import data_folder
from qa_models.squad.metrics import score
from qa_models.squad.spans import ranked_spans

_PEER = "distilbert/distilbert-base-cased-distilled-squad"
_PEER_TOKENS, _PEER_ANSWER_TOKENS = 512, 30
_TRIAL_QUESTIONS = 32

Pairs = Sequence[tuple[str, str]]
Side = Callable[[Pairs, int], list[str]]  # The answers to the pairs, at a batch size.


class Result(NamedTuple):
    """Speeds are questions a second. The cold start and the memory run to the first answer."""

    f1: float
    alone: float
    batched: float
    batch_size: int
    cold_seconds: float
    peak_gib: float


def measure(name: str, examples: Sequence[Example]) -> Result:
    """Measures one side. Call it in a new process, with the side's files downloaded already."""
    load, sizes = SIDES[name]
    pairs = [(example.question, example.context) for example in examples]
    peak, began = watch_memory(), time.perf_counter()
    side = load()
    side(pairs[:1], 1)
    cold_seconds, peak_gib = time.perf_counter() - began, peak()

    # One untimed pass gives the answers, and warms every cache and compiled shape.
    answers = dict(zip((example.id for example in examples), side(pairs, 1), strict=True))
    alone = len(pairs) / seconds(lambda: side(pairs, 1))
    trial = pairs if name == OURS else pairs[:_TRIAL_QUESTIONS]
    size = min(sizes, key=lambda size: seconds(lambda: side(trial, size)))
    batched = len(pairs) / seconds(lambda: side(pairs, size))
    return Result(score(examples, answers)["f1"], alone, batched, size, cold_seconds, peak_gib)


def _ours() -> Side:
    import qa_models

    model = qa_models.load()

    def answer(pairs: Pairs, size: int) -> list[str]:
        if size == 1:
            return [model.answer(*pair).text for pair in pairs]
        return [one.text for one in model.answer_batch(pairs)]

    return answer


def _pytorch() -> Side:
    import torch

    network = _peer_network()

    @torch.inference_mode()
    def logits(ids: np.ndarray, mask: np.ndarray) -> Any:
        return [part.numpy() for part in network(torch.tensor(ids), torch.tensor(mask))[:2]]

    return _peer(logits)


def _onnx_runtime() -> Side:
    import onnxruntime

    session = onnxruntime.InferenceSession(_onnx_path(), providers=["CPUExecutionProvider"])
    return _peer(lambda ids, mask: session.run(None, {"ids": ids, "mask": mask}))


def download_ours() -> None:
    """Caches the shipped reader's vectors, so that the download is no part of its cold start."""
    _ours()([("Who?", "Ada")], 1)


def export_peer() -> None:
    """Downloads DistilBERT and writes it as ONNX, so that neither counts as its cold start."""
    import torch

    ones = torch.ones((2, 8), dtype=torch.int64)
    padded = torch.nn.functional.pad(ones[:, :6], (0, 2))  # So that the trace keeps the mask.
    data_folder(None).mkdir(parents=True, exist_ok=True)
    names = ["ids", "mask", "start", "end"]
    torch.onnx.export(
        _peer_network(),
        (ones, padded),
        _onnx_path(),
        input_names=names[:2],
        output_names=names[2:],
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in names},
        dynamo=False,
    )


def _onnx_path() -> str:
    return str(data_folder(None) / "distilbert-squad.onnx")


def _peer_network() -> Any:
    import transformers

    return transformers.AutoModelForQuestionAnswering.from_pretrained(_PEER).eval()


def _peer(logits: Callable[[np.ndarray, np.ndarray], Any]) -> Side:
    """Tokenises, batches by length and searches spans, with as little overhead as ours has."""
    import huggingface_hub
    import tokenizers

    download = functools.partial(huggingface_hub.hf_hub_download, _PEER)
    tokenizer = tokenizers.Tokenizer.from_file(download("tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_PEER_TOKENS, strategy="only_second")

    def answer(pairs: Pairs, size: int) -> list[str]:
        encoded = [tokenizer.encode(*pair) for pair in pairs]
        order = sorted(range(len(pairs)), key=lambda index: len(encoded[index]))
        answers = [""] * len(pairs)
        for batch in (order[start : start + size] for start in range(0, len(order), size)):
            ids = np.zeros((len(batch), len(encoded[batch[-1]])), np.int64)
            for row, index in zip(ids, batch, strict=True):
                row[: len(encoded[index])] = encoded[index].ids
            starts, ends = np.exp(logits(ids, (ids > 0).astype(np.int64)))
            for index, start, end in zip(batch, starts, ends, strict=True):
                places = [k for k, text in enumerate(encoded[index].sequence_ids) if text == 1]
                first, last, _ = next(ranked_spans(start[places], end[places], _PEER_ANSWER_TOKENS))
                offsets = encoded[index].offsets
                answers[index] = pairs[index][1][
                    offsets[places[first]][0] : offsets[places[last]][1]
                ]
        return answers

    return answer


OURS = "Shipped reader"
# How to load each side, and the batch sizes to try. `answer_batch` chooses its own.
SIDES: dict[str, tuple[Callable[[], Side], tuple[int, ...]]] = {
    OURS: (_ours, (32,)),
    "DistilBERT, PyTorch": (_pytorch, (2, 4, 16)),
    "DistilBERT, ONNX Runtime": (_onnx_runtime, (2, 4, 16)),
}
