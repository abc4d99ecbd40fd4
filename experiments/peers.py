"""The transformers that we compare with, from raw text to answer with as little overhead as ours.

`python -m experiments.peers ask GRAPH TOKENIZER QUESTION CONTEXT` is the least that a script needs
to ask one of them on ONNX Runtime. So this module imports nothing of ours, and nothing slow.
`python -m experiments.peers export MODEL FLOAT32 INT8` writes the graphs, and needs PyTorch.
"""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers

DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
TINYROBERTA = "deepset/tinyroberta-squad2"

_WINDOW, _OVERLAP, _ANSWER_TOKENS = 384, 64, 30

Logits = Callable[[np.ndarray, np.ndarray], Any]  # Ids and a mask -> the start's and the end's.


class Peer:
    """An extractive transformer. It reads a long passage in windows that overlap as ours do."""

    def __init__(self, logits: Logits, tokenizer_file: str) -> None:
        self._logits, self._tokenizer = logits, tokenizers.Tokenizer.from_file(tokenizer_file)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_WINDOW, stride=_OVERLAP, strategy="only_second")

    def answer(
        self, pairs: Sequence[tuple[str, str]], batch_size: int = 1, abstain: bool = False
    ) -> list[str]:
        """Returns the likeliest spans. With `abstain`, the first token stands for no answer."""
        encoded = (self._tokenizer.encode(*pair) for pair in pairs)
        windows = [
            (i, one) for i, first in enumerate(encoded) for one in [first, *first.overflowing]
        ]
        windows.sort(key=lambda window: len(window[1]))
        best = [(-np.inf, "")] * len(pairs)
        for first in range(0, len(windows), batch_size):
            batch = windows[first : first + batch_size]
            ids, mask = np.zeros((2, len(batch), len(batch[-1][1])), np.int64)
            for row, (_, window) in enumerate(batch):
                ids[row, : len(window)], mask[row, : len(window)] = window.ids, 1
            for (index, window), start, end in zip(batch, *self._logits(ids, mask), strict=True):
                score, text = _best_span(window, start, end, pairs[index][1])
                if abstain and start[0] + end[0] > score:
                    score, text = -sys.float_info.max, ""
                best[index] = max(best[index], (score, text))
        return [text for _, text in best]

    def best_of(self, question: str, passages: Sequence[str]) -> tuple[str, bool]:
        """Returns all the passages' likeliest span, and whether it beats no answer in its own."""
        best = -np.inf, "", False
        for passage in passages:
            first = self._tokenizer.encode(question, passage)
            for window in first, *first.overflowing:
                ids = np.array([window.ids], np.int64)
                (start,), (end,) = self._logits(ids, np.ones_like(ids))
                score, text = _best_span(window, start, end, passage)
                best = max(best, (score, text, bool(score > start[0] + end[0])))
        return best[1:]


def in_pytorch(model: str) -> Peer:
    import torch

    network = _network(model)

    @torch.inference_mode()
    def logits(ids: np.ndarray, mask: np.ndarray) -> Any:
        return [part.numpy() for part in network(torch.tensor(ids), torch.tensor(mask))[:2]]

    return Peer(logits, tokenizer_of(model))


def on_onnx_runtime(graph: str | Path, tokenizer_file: str) -> Peer:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
    return Peer(lambda ids, mask: session.run(None, {"ids": ids, "mask": mask}), tokenizer_file)


def export(model: str, float32: Path, int8: Path) -> None:
    """Writes a model as ONNX, and again with its weights in int8."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import torch
    from onnxruntime.quantization import quantize_dynamic

    ones = torch.ones((2, 8), dtype=torch.int64)
    padded = torch.nn.functional.pad(ones[:, :6], (0, 2))  # So that the trace keeps the mask.
    names = ["ids", "mask", "start", "end"]
    torch.onnx.export(
        _network(model, "eager"),  # The default leaves checks for NaN in the graph, which are slow.
        (ones, padded),
        float32,
        input_names=names[:2],
        output_names=names[2:],
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in names},
        dynamo=False,
    )
    # As for our own: a scale for each channel, and no overflow on a processor without VNNI.
    quantize_dynamic(float32, int8, per_channel=True, reduce_range=True)


def tokenizer_of(model: str) -> str:
    import huggingface_hub

    return huggingface_hub.hf_hub_download(model, "tokenizer.json")


def _network(model: str, attention: str | None = None) -> Any:
    import transformers

    kind = transformers.AutoModelForQuestionAnswering
    return kind.from_pretrained(model, attn_implementation=attention).eval()


def _best_span(window: Any, start: np.ndarray, end: np.ndarray, context: str) -> tuple[float, str]:
    inside = [place for place, text in enumerate(window.sequence_ids) if text == 1]
    sums = start[inside, None] + end[inside]  # (first, last)
    allowed = np.tril(np.triu(np.ones_like(sums, bool)), _ANSWER_TOKENS - 1)
    first, last = divmod(int(np.where(allowed, sums, -np.inf).argmax()), len(inside))
    offsets = window.offsets
    return float(sums[first, last]), context[offsets[inside[first]][0] : offsets[inside[last]][1]]


if __name__ == "__main__":
    match sys.argv[1:]:
        case "ask", graph, tokenizer, question, context:
            print(*on_onnx_runtime(graph, tokenizer).answer([(question, context)]))
        case "export", model, float32, int8:
            export(model, Path(float32), Path(int8))
        case _:
            sys.exit(__doc__)
