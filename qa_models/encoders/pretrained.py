"""Reads a published BERT encoder into the layout of our own layers. It imports no Keras."""

from typing import NamedTuple, NoReturn

import numpy as np

from qa_models.encoders.vector_files import read_tensors
from qa_models.errors import InputError
from qa_models.inputs.hub import hub_file
from qa_models.storage import orders
from qa_models.storage.runs import read_json
from qa_models.storage.weights import Weights, listed_name, own_paths

_TABLE = "embeddings.word_embeddings.weight"
_BLOCK = {
    "attention_input": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "attention_output": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
    "inner": ["intermediate.dense"],
    "outer": ["output.dense"],
    "outer_norm": ["output.LayerNorm"],
}
# The published head ranks passages with logits of -11 to 11. That is too sure for a start.
HEAD_SCALE = 0.2


class Encoder(NamedTuple):
    """A published encoder.

    Attributes:
        sizes: The arguments of `layers.MiniLM`.
        weights: Its weights, and any ranking head's, by their paths in a `Rereader`.
        table_shape: The shape of its table of word pieces.
    """

    sizes: dict[str, int]
    weights: Weights
    table_shape: tuple[int, ...]


def read_encoder(model: str) -> Encoder:
    """Reads a model on the hub or in a folder."""
    sizes, published = _read_sizes(model), _Published(model)

    def layer(ours: str, theirs: list[str], scale: float = 1) -> dict[str, np.ndarray]:
        return {
            f"{ours}/vars/{index}": scale * np.hstack([published[f"{n}.{kind}"].T for n in theirs])
            for index, kind in enumerate(("weight", "bias"))
        }

    table = published[_TABLE]
    centre = table.mean(axis=0)
    path = own_paths("", orders.REREADER) | own_paths("encoder/", orders.MINI_LM)
    arrays = {
        path["lengths"]: np.linalg.norm(table - centre, axis=1),
        path["centre"]: centre,
        path["positions"]: published["embeddings.position_embeddings.weight"],
        path["segments"]: published["embeddings.token_type_embeddings.weight"],
        **layer("encoder/norm", ["embeddings.LayerNorm"]),
    }
    for depth in range(sizes["depth"]):
        block = f"encoder/blocks/{listed_name('transformer_block', depth)}"
        for name, parts in _BLOCK.items():
            arrays |= layer(f"{block}/{name}", [f"encoder.layer.{depth}.{part}" for part in parts])
    if "classifier.weight" in published:
        arrays |= layer("head", ["pooler.dense"])
        arrays |= layer("head_score", ["classifier"], HEAD_SCALE)
    return Encoder(sizes, Weights(arrays), table.shape)


def read_table(model: str) -> np.ndarray:
    """Returns the model's own vector for each word piece."""
    return _Published(model, _TABLE)[_TABLE]


def _read_sizes(model: str) -> dict[str, int]:
    match read_json(hub_file(model, "config.json")):
        case {
            "model_type": "bert",
            "hidden_act": "gelu",
            "num_hidden_layers": int(depth),
            "num_attention_heads": int(heads),
            "intermediate_size": int(inner),
            "max_position_embeddings": int(pieces),
        }:
            return {"depth": depth, "heads": heads, "inner_units": inner, "max_pieces": pieces}
    raise InputError(f"{model} is not a BERT encoder such as MiniLM.")


class _Published(dict[str, np.ndarray]):
    """A model's tensors whose names have this ending. One that it lacks is the user's mistake."""

    def __init__(self, model: str, ending: str = "") -> None:
        self._path = hub_file(model, "model.safetensors")
        tensors = read_tensors(self._path, lambda name: name.endswith(ending))
        super().__init__({name.removeprefix("bert."): tensors[name] for name in tensors})

    def __missing__(self, name: str) -> NoReturn:
        raise InputError(f"{self._path} is not a BERT encoder such as MiniLM: it has no {name}.")
