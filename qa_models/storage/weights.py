"""Reads a stored network's weights without Keras.

A `.keras` file is an archive, with the network's arguments in JSON and its weights in HDF5. A
packed `.npz` file holds the same, with the large matrices rounded to int8.
"""

from __future__ import annotations

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from qa_models import shallow_json

_RECORD, _SCALES = "config.json", ":scales"
# One bit short of int8. A processor without VNNI adds two products in 16 bits, and would overflow.
_LARGEST = 63
_SMALLEST_ROUNDED = 2**15  # Numbers in a matrix. Rounding the smaller ones would save little.


class Weights:
    """A layer's weights and its layers', under the paths that Keras files them by."""

    def __init__(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
        self.arrays, self._prefix = arrays, prefix

    def __getitem__(self, name: str) -> Weights:
        """Returns the weights of the layer, or of the list of layers, in this attribute."""
        return Weights(self.arrays, f"{self._prefix}{name}/")

    def own(self, order: Sequence[str]) -> SimpleNamespace:
        """Returns the layer's own weights by name, given its entry in `orders`."""
        paths = own_paths(self._prefix, order)
        return SimpleNamespace(**{name: self.arrays[path] for name, path in paths.items()})

    def all(self, kind: str) -> list[Weights]:
        """Returns the layers of a list whose class has this name, in snake case."""
        name = re.compile(rf"{self._prefix}{kind}(?:_(\d+))?/")
        # A layer that is filed elsewhere leaves a gap in the numbers.
        indices = {int(found[1] or 0) for path in self.arrays if (found := name.match(path))}
        return [self[listed_name(kind, index)] for index in sorted(indices)]

    def digest(self) -> str:
        """Returns a hash of the values."""
        digest = hashlib.sha256()
        for array in self.arrays.values():
            digest.update(array.tobytes())
        return digest.hexdigest()

    def assign_to(self, network: Any) -> None:
        """Puts these weights into a Keras network whose paths are all attributes and lists."""
        for path, array in self.arrays.items():
            *names, _, index = path.split("/")
            layer = network
            for name in names:
                if isinstance(layer, list):
                    layer = layer[int(re.sub(r"\D", "", name) or 0)]
                else:
                    layer = getattr(layer, name)
            stored: dict[str, Any] = {}
            layer.save_own_variables(stored)  # They are then numbered as in a file.
            stored[index].assign(array)


def own_paths(prefix: str, order: Sequence[str]) -> dict[str, str]:
    """Returns the path of each of a layer's own weights, given the layer's with its last slash."""
    return {name: f"{prefix}vars/{place}" for place, name in enumerate(order)}


def listed_name(kind: str, index: int) -> str:
    """Returns what Keras calls a list's layers of one class: "dense", "dense_1" and so on."""
    return f"{kind}_{index}" if index else kind


def read_record(path: Path) -> dict[str, Any]:
    """Returns Keras's record of the network: its "registered_name", and its "config"."""
    with zipfile.ZipFile(path) as archive:
        return shallow_json.loads(archive.read(_RECORD).decode())


def read_weights(path: Path) -> Weights:
    """Returns the weights in a `.keras` or a packed file, in float32."""
    if path.suffix == ".npz":
        return Weights(_unpack(path))
    import h5py

    arrays = {}

    def add(name: str, item: object) -> None:
        if isinstance(item, h5py.Dataset):
            arrays[name] = item[...]

    with zipfile.ZipFile(path) as archive:
        content = io.BytesIO(archive.read("model.weights.h5"))
    with h5py.File(content) as file:
        file.visititems(add)
    return Weights(arrays)


def quantise(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns a matrix in int8, and each column's scale. Doing so again changes nothing."""
    scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / _LARGEST
    return np.rint(matrix / scales).astype(np.int8), scales


def pack(source: Path, target: Path) -> None:
    """Writes a `.keras` file's network at a quarter of the size."""
    packed: dict[str, Any] = {}
    for name, array in read_weights(source).arrays.items():
        packed[name] = array
        if array.ndim == 2 and array.size >= _SMALLEST_ROUNDED:
            packed[name], packed[name + _SCALES] = quantise(array)
    np.savez_compressed(target, **packed)
    with zipfile.ZipFile(target, "a") as archive:
        archive.writestr(_RECORD, json.dumps(read_record(source)))


def _unpack(path: Path) -> dict[str, np.ndarray]:
    with np.load(path, allow_pickle=False) as packed:
        names = [name for name in packed if name != _RECORD and not name.endswith(_SCALES)]
        return {name: packed[name] * packed.get(name + _SCALES, np.float32(1)) for name in names}
