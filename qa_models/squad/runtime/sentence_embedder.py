"""Sentence embeddings, for search by meaning: all-MiniLM-L6-v2 on ONNX Runtime, in int8."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from qa_models.encoders import pretrained
from qa_models.encoders.vector_files import read_tokenizer
from qa_models.inputs.hub import hub_file
from qa_models.squad.runtime import graph_cache
from qa_models.squad.runtime.runner import CORES, open_session
from qa_models.storage import shipped

_MAX_PIECES = 256  # The model was trained on no more.


class SentenceEmbedder:
    """Gives texts of like meaning like vectors. Safe to share between threads.

    Args:
        vectors: A folder with a copy of the model, in place of the hub.
    """

    def __init__(self, vectors: str | Path | None = None) -> None:
        model = str(vectors or shipped.VECTORS)
        self._tokenizer = read_tokenizer(hub_file(model, "tokenizer.json"))
        self._tokenizer.enable_truncation(_MAX_PIECES)
        self._session = open_session(graph_cache.embedder_graph(model))
        self._table = pretrained.read_table(model)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Returns float32 `(texts, width)`, of unit length."""
        with ThreadPoolExecutor(CORES) as pool:
            vectors = list(pool.map(self._embed, texts))
        return np.array(vectors, np.float32).reshape(len(texts), self._table.shape[1])

    def _embed(self, text: str) -> np.ndarray:
        """Takes one text, which needs no padding and gets int8 scales of its own."""
        ids = self._tokenizer.encode(text.encode(errors="ignore").decode()).ids
        inputs = {"pieces": self._table[ids][None], "piece_mask": np.ones((1, len(ids)), bool)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)
