"""Checkpoints: NumPy archives of named arrays, whose checksums show any damage, with no pickle."""

import dataclasses
import io
import json
import logging
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np

from qa_models import atomic
from qa_models.errors import InputError
from qa_models.storage import runs

_logger = logging.getLogger(__name__)

Arrays = dict[str, np.ndarray]

_GROUPS = ("state", "chosen", "first")


@dataclasses.dataclass
class Progress:
    """How far a run has come. With the config, `attempt` and `step` give the place in the data.

    Attributes:
        attempt: How many seeds came before the present one.
        step: Steps taken with the present seed.
        scored_step: The step after which the present seed was last scored.
        solved: Whether validation left nothing to gain.
        chosen_attempt: The attempt that gave the weights to keep. None until there are any.
        chosen_step: The step that gave them.
        chosen_merit: Their merit on validation.
        steps_taken: Steps, over all seeds.
        examples: Examples trained on, over all seeds.
        seconds: Time spent on those, and on scoring epochs.
    """

    attempt: int = 0
    step: int = 0
    scored_step: int = 0
    solved: bool = False
    chosen_attempt: int | None = None
    chosen_step: int = 0
    chosen_merit: list[float] = dataclasses.field(default_factory=list)
    steps_taken: int = 0
    examples: int = 0
    seconds: float = 0.0


@dataclasses.dataclass
class Checkpoint:
    """All that a run needs to go on as if it had never stopped.

    Attributes:
        progress: How far it has come.
        state: The network's weights and random state, and the optimizer's variables.
        chosen: The weights to keep, so far.
        first: The weights that the first seed would have kept, once a second is tried.
    """

    progress: Progress = dataclasses.field(default_factory=Progress)
    state: Arrays = dataclasses.field(default_factory=dict)
    chosen: Arrays = dataclasses.field(default_factory=dict)
    first: Arrays = dataclasses.field(default_factory=dict)

    def write(self, file: Path | io.BytesIO) -> None:
        """Writes its archive."""
        arrays: dict[str, Any] = {"progress": json.dumps(dataclasses.asdict(self.progress))}
        for group in _GROUPS:
            arrays |= {f"{group}/{name}": array for name, array in getattr(self, group).items()}
        np.savez(file, names=list(arrays), **arrays)

    @classmethod
    def read(cls, content: bytes) -> "Checkpoint":
        """Reverses `write`. An archive of format 1 has positions for names."""
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            if name := archive.zip.testzip():  # NumPy parses a header before its checksum is due.
                raise zipfile.BadZipFile(f"{name} is damaged.")
            # No checksum covers the archive's own index, so the names are read from an entry.
            if "names" in archive:
                names = archive["names"].tolist()
            else:
                counts = zip(_GROUPS, archive["counts"], strict=True)
                names = [f"{group}/{place}" for group, count in counts for place in range(count)]
            checkpoint = cls(Progress(**json.loads(archive["progress"].item())))
            for group, _, name in (name.partition("/") for name in names if name != "progress"):
                getattr(checkpoint, group)[name] = archive[f"{group}/{name}"]
            return checkpoint


def save(folder: Path, checkpoint: Checkpoint) -> None:
    """Writes a checkpoint into a run folder, and keeps only the one before it."""
    name = f"step-{checkpoint.progress.steps_taken:012d}.npz"
    with atomic.writing(folder / runs.CHECKPOINTS / name) as partial:
        checkpoint.write(partial)
    for path in _newest_first(folder)[2:]:
        path.unlink()


def latest(folder: Path) -> bytes:
    """Returns the newest checkpoint that can be read, if any. Newer ones are set aside."""
    paths = _newest_first(folder)
    for path in paths:
        content = path.read_bytes()
        try:
            Checkpoint.read(content)
            return content
        except MemoryError:
            raise
        except Exception as error:  # Damage to an archive's index raises many kinds.
            aside = path.rename(path.with_name(f"unread-{runs.checksum(path)}-{path.name}"))
            _logger.warning(
                "Checkpoint %s cannot be read (%s). It is kept as %s. Going back to %s.",
                *(path, error, aside.name, "the start" if path == paths[-1] else "the one before"),
            )
    return b""


def _newest_first(folder: Path) -> list[Path]:
    return sorted((folder / runs.CHECKPOINTS).glob("step-*.npz"), reverse=True)


def values(variables: Mapping[str, Any]) -> Arrays:
    """Returns a copy of each variable's value."""
    return {name: np.asarray(variable.numpy()) for name, variable in variables.items()}


def restore(variables: Mapping[str, Any], arrays: Arrays) -> None:
    """Reverses `values`. Arrays of format 1 are in the variables' order."""
    if "0" in arrays and len(arrays) == len(variables):
        arrays = {name: arrays[str(place)] for place, name in enumerate(variables)}
    saved = {(name, array.shape) for name, array in arrays.items()}
    if odd := saved ^ {(name, tuple(variable.shape)) for name, variable in variables.items()}:
        raise InputError(
            f"The checkpoint is of another network: they differ in {min(odd)[0]}. "
            "Use another --run_dir."
        )
    for name, variable in variables.items():
        variable.assign(arrays[name])


def named(network: keras.Model, variables: Sequence[keras.Variable]) -> dict[str, keras.Variable]:
    """Names a network's variables by the attributes that lead to them, as in `top/0/kernel`.

    Keras's own names hold a count of the layers that the process has made, so they do not repeat.
    """
    names = {id(variable): name for name, variable in _walk(network, (), set())}
    return {names.get(id(one), f"unnamed/{place}"): one for place, one in enumerate(variables)}


def _walk(item: Any, path: tuple[str, ...], seen: set[int]) -> Iterator[tuple[str, Any]]:
    if id(item) in seen:
        return
    seen.add(id(item))
    children: dict[Any, Any] = {}
    if isinstance(item, keras.Variable):
        yield "/".join(path), item
    elif isinstance(item, keras.Layer | keras.random.SeedGenerator):
        children = {
            name.lstrip("_"): value
            for name, value in sorted(vars(item).items())
            # Keras's private containers hold every layer and variable again, by position.
            if not name.startswith("_") or isinstance(value, keras.Variable | keras.Layer)
        }
    elif isinstance(item, dict):
        children = item
    elif isinstance(item, list | tuple):
        children = dict(enumerate(item))
    for name, child in children.items():
        yield from _walk(child, (*path, str(name)), seen)
