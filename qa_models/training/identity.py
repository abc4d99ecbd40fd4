"""What makes two runs the same run: their settings and the hashes of their inputs."""

import dataclasses
import hashlib
import json
import re
from pathlib import Path
from typing import Any

from qa_models.storage.config import TrainingConfig
from qa_models.storage.runs import SavedRun
from qa_models.training.job import Job


def settings(config: TrainingConfig) -> dict[str, Any]:
    """Returns the fields that define a run: no paths, and nothing about the machine."""
    return {name: getattr(config, name) for name in _defaults(config)}


def default_folder(job: Job, config: TrainingConfig) -> Path:
    """Returns `runs/<dataset>-<preset>-<hash>`."""
    # Defaults are left out, so that a field added in a later release renames no folder.
    defaults = _defaults(config)
    changed = {name: value for name, value in settings(config).items() if value != defaults[name]}
    text = json.dumps([job.dataset, changed, dict(job.hashes)], sort_keys=True)
    preset = re.sub(r"[^\w.-]", "_", config.preset)
    return Path("runs", f"{job.dataset}-{preset}-{hashlib.sha256(text.encode()).hexdigest()[:8]}")


def differences(saved: SavedRun, job: Job, config: TrainingConfig) -> list[str]:
    """Names each way in which a saved run is not the one asked for."""
    if saved.dataset != job.dataset:
        return [f"it is a {saved.dataset} run"]
    there, here = _defaults(config) | saved.config, settings(config)
    return [
        f"{name} is {value!r} there and {here.get(name)!r} here"
        for name, value in there.items()
        if value != here.get(name)
    ] + [
        f"it has other data for {name!r}"
        for name in sorted({*saved.hashes, *job.hashes})
        if saved.hashes.get(name) != job.hashes.get(name)
    ]


def _defaults(config: TrainingConfig) -> dict[str, Any]:
    fields = dataclasses.fields(config)
    return {field.name: field.default for field in fields if field.metadata["identity"]}
