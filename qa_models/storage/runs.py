"""Reads run folders. Importing this does not import TensorFlow."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import io
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from qa_models import backend
from qa_models.errors import InputError
from qa_models.paths import user_path
from qa_models.storage.config import TrainingConfig

if TYPE_CHECKING:
    import keras

FORMAT_VERSION = 1

CONFIG = "config.json"
MODEL = "model.keras"
METRICS = "metrics.json"
CHECKPOINTS = "checkpoints"
TENSORBOARD = "tensorboard"
STAGING = ".partial"

_Config = TypeVar("_Config", bound=TrainingConfig)
_Network = TypeVar("_Network", bound="keras.Model")


@dataclasses.dataclass(frozen=True)
class SavedRun:
    """What a run folder says of itself.

    Attributes:
        folder: Where it is.
        dataset: "babi" or "squad".
        config: The settings that define the run. One that is absent has its default.
        hashes: A hash of each of its inputs.
        steps: The steps that it trains each seed for.
    """

    folder: Path
    dataset: str
    config: dict[str, Any]
    hashes: dict[str, str]
    steps: int

    def settings(self, kind: type[_Config]) -> _Config:
        """Returns the run's config. Raises `InputError` if it has a setting that `kind` lacks."""
        if unknown := self.config.keys() - {field.name for field in dataclasses.fields(kind)}:
            raise InputError(
                f"The run in {self.folder} has a newer format, with settings that this release "
                f"lacks: {', '.join(sorted(unknown))}. Upgrade qa-models."
            )
        try:
            return kind(**self.config)
        except InputError as error:
            raise InputError(f"{self.folder / CONFIG}: {error}") from None

    def load_network(self, kind: type[_Network]) -> _Network:
        """Loads the network, and refuses any but a `kind`. No code in the folder is run."""
        backend.start()
        import keras

        with self._reading_model() as path:
            with zipfile.ZipFile(path) as archive:
                saved = json.loads(archive.read("config.json"))
            if saved["registered_name"] != keras.saving.get_registered_name(kind):
                raise ValueError(f"it holds a {saved['class_name']}, not a {kind.__name__}.")
            # An absolute path, because Keras downloads from one that looks like an address.
            return keras.saving.load_model(path.resolve(), compile=False, safe_mode=True)

    def weights_hash(self) -> str:
        """Returns a hash of the weights' values. The file's bytes also hold when it was saved."""
        import h5py

        digest = hashlib.sha256()

        def add(_: str, item: object) -> None:
            if isinstance(item, h5py.Dataset):
                digest.update(item[...].tobytes())

        with (
            self._reading_model() as path,
            zipfile.ZipFile(path) as archive,
            h5py.File(io.BytesIO(archive.read("model.weights.h5"))) as weights,
        ):
            weights.visititems(add)
        return digest.hexdigest()

    @contextlib.contextmanager
    def _reading_model(self) -> Iterator[Path]:
        path = self.folder / MODEL
        try:
            yield path
        except (ValueError, TypeError, KeyError, OSError, zipfile.BadZipFile) as error:
            cause = str(error).strip().partition("\n")[0][:300]
            raise InputError(f"{path} is damaged, or not a qa-models network: {cause}") from error


def read_run(folder: str | Path) -> SavedRun:
    """Opens a trained run. The `InputError` says if it is missing, half-written or too new."""
    folder = user_path(folder)
    if not folder.exists():
        raise InputError(f"The run folder {folder} is missing.")
    run = read_config(folder)
    if not has_model(folder):
        raise InputError(
            f"The run in {folder} is half-written: {MODEL} is absent or cut off. "
            "Repeat its training command to finish it, or copy the folder again."
        )
    return run


def has_model(folder: Path) -> bool:
    """Whether the folder's network is there to its last byte."""
    return zipfile.is_zipfile(folder / MODEL)


def read_config(folder: Path) -> SavedRun:
    """Opens a run, finished or not."""
    path = folder / CONFIG
    if not path.is_file():
        raise InputError(f"{folder} is not a run folder: it has no {CONFIG}.")
    match read_json(path):
        case {"format_version": int(version)} if version > FORMAT_VERSION:
            raise InputError(
                f"The run in {folder} has a newer format ({version}) than this release reads "
                f"({FORMAT_VERSION}). Upgrade qa-models."
            )
        case {
            "format_version": int(),
            "dataset": str(dataset),
            "config": dict(config),
            "hashes": dict(hashes),
            "steps": int(steps),
        }:
            return SavedRun(folder, dataset, config, hashes, steps)
    raise InputError(f"{folder} is not a run folder: qa-models did not write its {CONFIG}.")


def read_json(path: Path) -> Any:
    """Reads one of a run folder's JSON files."""
    try:
        return json.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is half-written or damaged: {error}.") from error
