"""What makes two runs the same run: their settings, their network's class and their inputs."""

import contextlib
import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qa_models.errors import InputError
from qa_models.storage import runs
from qa_models.storage.config import TrainingConfig
from qa_models.storage.runs import SavedRun

_ONLY_SCORED = ("dev", "test")  # These splits change no weight, so a run may be given others.


def digest(run: SavedRun) -> str:
    """Returns eight hexadecimal digits that tell the run from others."""
    text = json.dumps([run.dataset, run.network, run.config, _inputs(run)], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def default_folder(wanted: SavedRun, kind: type[TrainingConfig]) -> Path:
    """Returns `runs/<dataset>-<preset>-<digest>`. An earlier release's digest serves as well."""
    preset = re.sub(r"[^\w.-]", "_", wanted.config["preset"])
    stem = f"{wanted.dataset}-{preset}-"
    for folder in sorted(Path("runs").glob(stem + "[0-9a-f]" * 8)):
        with contextlib.suppress(InputError):
            if find(folder, wanted, kind):
                return folder
    return Path("runs", stem + digest(wanted))


def find(folder: Path, wanted: SavedRun, kind: type[TrainingConfig]) -> SavedRun | None:
    """Returns the folder's record of this run, or None if it is free. Anything else is refused."""
    if not folder.exists():
        return None
    if not folder.is_dir():
        raise InputError(f"--run_dir must be a folder, and {folder} is a file.")
    if not (folder / runs.CONFIG).exists():
        if any(not entry.name.startswith(".") for entry in folder.iterdir()):
            raise InputError(f"{folder} holds files and no run. Use another --run_dir.")
        return None
    saved = runs.read_config(folder)
    if saved.dataset != wanted.dataset:
        raise _refusal(folder, [f"it is a {saved.dataset} run"])

    there, here = saved.settings(kind).identity(), wanted.config
    settings = {name: value for name, value in there.items() if value != here[name]}
    named = [f"{name} is {there[name]!r} there and {here[name]!r} here" for name in settings]
    others = [
        f"it has other data for {name!r}"
        for name in sorted({*_inputs(saved), *_inputs(wanted)})
        if saved.hashes.get(name) != wanted.hashes.get(name)
    ]
    if saved.network != wanted.network:
        others.append(f"its network is {saved.network or 'the usual one'}")
    if not saved.steps:
        others.append("its network was trained by other code, and saved here")
    if named or others:
        raise _refusal(folder, named + others, None if others else settings)
    return saved


def _inputs(run: SavedRun) -> dict[str, str]:
    return {name: value for name, value in run.hashes.items() if name not in _ONLY_SCORED}


def _refusal(
    folder: Path, differences: list[str], settings: Mapping[str, Any] | None = None
) -> InputError:
    advice = "Use another --run_dir, or delete that one."
    if settings:
        flags = " ".join(f"--{name}={value}" for name, value in settings.items())
        advice += f" To go on with it, give the same command with {flags}."
    return InputError(f"{folder} holds a different run: {'; '.join(differences)}. {advice}")
