"""The peer for documents: TinyRoBERTa in PyTorch, on the same hits. It needs the extra `bench`."""

from collections.abc import Callable, Sequence

import numpy as np

from qa_models.answer import Hit

_PEER, _PEER_TOKENS, _PEER_ANSWER_TOKENS = "deepset/tinyroberta-squad2", 384, 30


def load() -> Callable[[str, Sequence[Hit]], tuple[str, bool]]:
    """Returns what gives the span with the highest sum of logits over all hits, as Haystack does.

    It also says whether that span beats its passage's logits for no answer.
    """
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(_PEER)
    network = transformers.AutoModelForQuestionAnswering.from_pretrained(_PEER).eval()

    def best_span(question: str, passage: str) -> tuple[float, str, bool]:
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
        best = float(sums[first, last])
        return best, passage[begin.start : stop.end], bool(best > start[0] + end[0])

    def answer(question: str, hits: Sequence[Hit]) -> tuple[str, bool]:
        return max((best_span(question, hit.passage) for hit in hits), default=(0, "", False))[1:]

    return answer
