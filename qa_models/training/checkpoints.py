"""Checkpoints: NumPy archives, whose checksums show any damage, with no pickle in them."""

import dataclasses
import io
import json
import logging
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from qa_models.storage import runs
from qa_models.training.folder import RunFolder

_logger = logging.getLogger(__name__)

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
    state: list[np.ndarray] = dataclasses.field(default_factory=list)
    chosen: list[np.ndarray] = dataclasses.field(default_factory=list)
    first: list[np.ndarray] = dataclasses.field(default_factory=list)

    def to_bytes(self) -> bytes:
        """Returns the content of its file."""
        arrays: dict[str, Any] = {
            "progress": np.array(json.dumps(dataclasses.asdict(self.progress)))
        }
        arrays["counts"] = np.array([len(getattr(self, group)) for group in _GROUPS])
        for group in _GROUPS:
            arrays |= {f"{group}/{i}": array for i, array in enumerate(getattr(self, group))}
        buffer = io.BytesIO()
        np.savez(buffer, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Checkpoint":
        """Reverses `to_bytes`."""
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            if name := archive.zip.testzip():  # NumPy parses a header before its checksum is due.
                raise zipfile.BadZipFile(f"{name} is damaged.")
            groups = zip(_GROUPS, archive["counts"], strict=True)
            arrays = ([archive[f"{group}/{i}"] for i in range(count)] for group, count in groups)
            return cls(Progress(**json.loads(archive["progress"].item())), *arrays)


def save(folder: RunFolder, checkpoint: Checkpoint) -> None:
    """Writes a checkpoint, and keeps only the one before it."""
    name = Path(runs.CHECKPOINTS, f"step-{checkpoint.progress.steps_taken:012d}.npz")

    def fill(staging: Path) -> None:
        (staging / name.parent).mkdir()
        (staging / name).write_bytes(checkpoint.to_bytes())

    folder.write(fill)
    for path in _newest_first(folder)[2:]:
        path.unlink()


def latest(folder: RunFolder) -> bytes:
    """Returns the content of the newest whole checkpoint, if any. Damaged ones are deleted."""
    paths = _newest_first(folder)
    for path in paths:
        content = path.read_bytes()
        try:
            Checkpoint.from_bytes(content)
            return content
        except MemoryError:
            raise
        except Exception:  # Damage to an archive's index raises many kinds.
            instead = "the start" if path == paths[-1] else "the one before"
            _logger.warning("Checkpoint %s is cut off or damaged: going back to %s.", path, instead)
            path.unlink()
    return b""


def _newest_first(folder: RunFolder) -> list[Path]:
    return sorted((folder.path / runs.CHECKPOINTS).glob("step-*.npz"), reverse=True)
