"""Reads run folders. Importing this does not import TensorFlow."""

from __future__ import annotations

import dataclasses
import zipfile
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from qa_models import shallow_json
from qa_models.errors import InputError
from qa_models.paths import user_path
from qa_models.storage import formats, networks
from qa_models.storage.config import TrainingConfig

if TYPE_CHECKING:
    import keras

CONFIG = "config.json"
MODEL = "model.keras"
METRICS = "metrics.json"
CHECKPOINTS = "checkpoints"
TENSORBOARD = "tensorboard"

_OTHER_MODELS = "model.npz", "model.onnx"
_FOR_PEOPLE = {"NOTICE", "README.md"}  # The model needs neither.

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
        steps: The steps that it trains each seed for. 0 if our loop did not train it.
        source: Where its data came from: "files", "tfds", or "sample" if it was generated.
        network: The registered name of its network's class, if that is a user's own.
        files: The checksum of each file that the model needs. None where none was recorded.
    """

    folder: Path
    dataset: str
    config: dict[str, Any]
    hashes: dict[str, str]
    steps: int
    source: str = "files"
    network: str | None = None
    files: dict[str, str | None] = dataclasses.field(default_factory=dict)

    @property
    def model(self) -> Path:
        """The network's file. A model that ships may be packed, and an export has a graph."""
        return self.folder / next((name for name in _OTHER_MODELS if name in self.files), MODEL)

    def damaged_files(self) -> list[str]:
        """Returns the names of the model's files that are missing, or not as they were written."""
        names = {self.model.name, *self.files} - _FOR_PEOPLE
        return [name for name in sorted(names) if not self._is_whole(name)]

    def _is_whole(self, name: str) -> bool:
        path = self.folder / name
        if name not in self.files or not path.is_file():
            return False
        if self.files[name] is None:
            return name != MODEL or zipfile.is_zipfile(path)
        return checksum(path) == self.files[name]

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
        return networks.load(self.model, kind)

    def weights_hash(self) -> str:
        """Returns a hash of the weights' values. The file's bytes also hold when it was saved."""
        return networks.weights_hash(self.model)


def read_run(folder: str | Path) -> SavedRun:
    """Opens a trained run. The `InputError` says if it is missing, damaged or too new."""
    folder = user_path(folder)
    if not folder.exists():
        raise InputError(f"The run folder {folder} is missing.")
    run = read_config(folder)
    if "saved_model.pb" in run.files:
        raise InputError(f"{folder} is a SavedModel. Open it with tf.saved_model.load.")
    # A file with no checksum is left to its reader: a model that ships has no word vectors.
    if damaged := [name for name in run.damaged_files() if name == MODEL or run.files[name]]:
        raise InputError(
            f"The run in {folder} is half-written or damaged. Missing, cut off or changed: "
            f"{', '.join(damaged)}. Repeat its training command to mend it, or copy it again."
        )
    return run


def checksum(path: Path, origin: str = "") -> str:
    """Returns the CRC-32 of `origin` and a file, which is quick enough to check at every start."""
    value = zlib.crc32(origin.encode())
    with path.open("rb") as file:
        while block := file.read(2**20):
            value = zlib.crc32(block, value)
    return f"{value:08x}"


def read_config(folder: Path) -> SavedRun:
    """Opens a run, finished or not."""
    path = folder / CONFIG
    if not path.is_file():
        raise InputError(f"{folder} is not a run folder: it has no {CONFIG}.")
    match formats.upgrade(read_json(path), read_metrics(folder)):
        case {"format_version": int(version)} if version > formats.VERSION:
            raise InputError(
                f"The run in {folder} has a newer format ({version}) than this release reads "
                f"({formats.VERSION}). Upgrade qa-models."
            )
        case {
            "format_version": int(),
            "dataset": str(dataset),
            "config": dict(config),
            "hashes": dict(hashes),
            "steps": int(steps),
            "source": str(source),
            "network": str() | None as network,
            "files": dict(files),
        }:
            return SavedRun(folder, dataset, config, hashes, steps, source, network, files)
    raise InputError(f"{folder} is not a run folder: qa-models did not write its {CONFIG}.")


def read_metrics(folder: Path) -> dict[str, Any]:
    """Returns what `metrics.json` holds, or nothing if it is missing or damaged."""
    try:
        metrics = read_json(folder / METRICS)
    except InputError:
        return {}
    return metrics if isinstance(metrics, dict) else {}


def read_json(path: Path) -> Any:
    """Reads one of a run folder's JSON files."""
    try:
        return shallow_json.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{path} is half-written or damaged: {error}.") from error
