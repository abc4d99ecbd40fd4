"""Our readers beside the peer: BM25, then TinyRoBERTa in PyTorch over the first five hits."""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from experiments.documents import common
from qa_models import Documents
from qa_models.inputs.examples import Example
from qa_models.squad.data.metrics import score

_PEER = "deepset/tinyroberta-squad2"
_PEER_HITS, _PEER_TOKENS, _PEER_ANSWER_TOKENS = 5, 384, 30


def readers(
    path: Path, examples: Sequence[Example], flags: argparse.Namespace, **options: Any
) -> dict[str, dict[str, float]]:
    """Returns the scores of each of `--models` on a collection, and the peer's if it is wanted."""
    results = {
        name: common.reading(
            common.open_collection(path, name, **options), examples, flags.peer_questions
        )
        for name in flags.models
    }
    if flags.peer_questions:
        by_words = common.open_collection(path, **options | {"search": "words"})
        results["peer"] = _peer(by_words, examples[: flags.peer_questions])
    return results


def _peer(documents: Documents, examples: Sequence[Example]) -> dict[str, float]:
    """Takes the span with the highest sum of logits over all hits, as Haystack's reader does."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(_PEER)
    network = transformers.AutoModelForQuestionAnswering.from_pretrained(_PEER).eval()

    def best_span(question: str, passage: str) -> tuple[float, str]:
        # One passage at a time: on a processor, that is faster than a padded batch.
        encoded = tokenizer(
            question,
            passage,
            truncation="only_second",
            max_length=_PEER_TOKENS,
            return_tensors="pt",
        )
        with torch.inference_mode():
            start, end = (logits[0].numpy() for logits in network(**encoded)[:2])
        inside = [index for index, part in enumerate(encoded.sequence_ids()) if part == 1]
        sums = start[inside, None] + end[None, inside]  # (first, last)
        allowed = np.tril(np.triu(np.ones_like(sums, bool)), _PEER_ANSWER_TOKENS - 1)
        first, last = divmod(int(np.where(allowed, sums, -np.inf).argmax()), len(inside))
        begin, stop = (encoded.token_to_chars(inside[index]) for index in (first, last))
        return float(sums[first, last]), passage[begin.start : stop.end]

    def answer(question: str) -> str:
        hits = documents.search(question, _PEER_HITS)
        return max((best_span(question, hit.passage) for hit in hits), default=(0, ""))[1]

    best_span("What warms every cache?", "This does.")
    began = time.perf_counter()
    answers = {example.id: answer(example.question) for example in examples}
    speed = len(examples) / (time.perf_counter() - began)
    return {"questions": len(examples), **score(examples, answers), "questions_a_second": speed}
