"""Passages embedded a second, beside the same model in PyTorch. It needs the extra `bench`."""

import argparse
import time
from collections.abc import Callable

import numpy as np
import torch
import transformers

from experiments.documents import common
from qa_models.inputs.hub import REVISIONS
from qa_models.squad.runtime.sentence_embedder import SentenceEmbedder

_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_BATCH, _TOKENS = 32, 256  # The defaults of sentence-transformers.
Embed = Callable[[list[str]], np.ndarray]


def in_pytorch() -> Embed:
    """Sorts by length, and takes the mean over tokens, as sentence-transformers does."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(_MODEL, revision=REVISIONS[_MODEL])
    network = transformers.AutoModel.from_pretrained(_MODEL, revision=REVISIONS[_MODEL]).eval()

    @torch.inference_mode()
    def embed(texts: list[str]) -> np.ndarray:
        vectors = torch.empty(len(texts), network.config.hidden_size)
        for rows in torch.tensor([len(text) for text in texts]).argsort().split(_BATCH):
            batch = tokenizer(
                [texts[row] for row in rows],
                padding=True,
                truncation=True,
                max_length=_TOKENS,
                return_tensors="pt",
            )
            vectors[rows] = (network(**batch)[0] * batch["attention_mask"][..., None]).sum(1)
        return torch.nn.functional.normalize(vectors).numpy()

    return embed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=512, help="The sample's size.")
    size = parser.parse_args().passages

    examples = common.sample(common.squad().train, 4 * size)
    texts = list(dict.fromkeys(example.context for example in examples))[:size]
    sides: dict[str, Embed] = {"ours": SentenceEmbedder().embed, "pytorch": in_pytorch()}
    speeds, vectors = {}, {}
    for name, embed in sides.items():
        embed(["This warms every cache."])
        began = time.perf_counter()
        vectors[name] = embed(texts)
        speeds[name] = len(texts) / (time.perf_counter() - began)
    result = {
        "passages": len(texts),
        "passages_a_second": speeds,
        "ratio": speeds["ours"] / speeds["pytorch"],
        "mean_cosine": float((vectors["ours"] * vectors["pytorch"]).sum(1).mean()),
    }
    common.save("embedding", result)


if __name__ == "__main__":
    main()
