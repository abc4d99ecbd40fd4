"""Opens a stored network in Keras. No code in its file is run."""

from __future__ import annotations

import contextlib
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qa_models import backend
from qa_models.errors import InputError
from qa_models.storage import weights


def load(path: Path, kinds: type | tuple[type, ...]) -> Any:
    """Loads the network in a `.keras` or a packed file, and refuses any that is not of `kinds`."""
    backend.start()
    import keras

    with reading(path):
        record = weights.read_record(path)
        name = record["registered_name"] or ""  # None for Keras's own classes.
        found = keras.saving.get_registered_object(name)
    if found is None and ">" in name:
        raise InputError(
            f"The network in {path.parent} is a {name!r}. Import the module that "
            "defines and registers that class, and then load the folder from Python."
        )
    with reading(path):
        if not (isinstance(found, type) and issubclass(found, kinds)):
            raise ValueError(f"it holds a {record['class_name']}, which is of another kind.")
        if path.suffix == ".keras":
            # An absolute path, because Keras downloads from one that looks like an address.
            return keras.saving.load_model(path.resolve(), compile=False, safe_mode=True)
        network = keras.saving.deserialize_keras_object(record, safe_mode=True)
        weights.read_weights(path).assign_to(network)
        return network


def weights_hash(path: Path) -> str:
    """Returns a hash of the values of the weights in a file."""
    with reading(path):
        return weights.read_weights(path).digest()


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns what goes wrong while a network's file is read into a message that names it."""
    if path.suffix == ".onnx":
        raise InputError(
            f"{path.parent} is an ONNX export, which has no Keras model. "
            "Use the run folder that it was exported from."
        )
    try:
        yield
    except (ValueError, TypeError, LookupError, OSError, zipfile.BadZipFile) as error:
        cause = str(error).strip().partition("\n")[0][:300]
        raise InputError(f"{path} is damaged, or not a qa-models network: {cause}") from error
