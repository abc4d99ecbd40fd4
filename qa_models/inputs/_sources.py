"""Where a data set comes from, and what makes two copies of it the same."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from qa_models.inputs._examples import Example


def data_folder(data_dir: str | None) -> Path:
    """Returns `data_dir`, else `$QA_MODELS_DATA`, else a folder in the user's cache."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "qa-models"
    return Path(data_dir or os.environ.get("QA_MODELS_DATA") or cache).expanduser()


def mirrored(url: str) -> str:
    """Returns where to download `url`: its file name under `$QA_MODELS_MIRROR`, if that is set."""
    mirror = os.environ.get("QA_MODELS_MIRROR")
    return f"{mirror.rstrip('/')}/{url.rpartition('/')[2]}" if mirror else url


def stable_hash(text: str) -> bytes:
    """Returns a key that orders texts arbitrarily, and alike on every machine."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


def fingerprint(examples: Iterable[Example]) -> str:
    """Returns a hash of the questions, contexts and answers in their order, whatever their ids."""
    digest = hashlib.sha256()
    for example in examples:
        answers = "".join(f"{a.start} {len(a.text)} {a.text}" for a in example.answers)
        for text in (example.question, example.context, answers):
            digest.update(f"{len(text)} {text}".encode(errors="surrogatepass"))
    return digest.hexdigest()


def split_validation(
    examples: Sequence[Example], share: float
) -> tuple[list[Example], list[Example]]:
    """Returns `(train, validation)`, each in the order given.

    Validation is `share` of the groups, rounded: those whose names hash lowest. An example with no
    group goes with its context. One group always stays in training.
    """
    groups = sorted({example.group or example.context for example in examples}, key=stable_hash)
    held_out = set(groups[: min(round(share * len(groups)), len(groups) - 1)])
    train: list[Example] = []
    validation: list[Example] = []
    for example in examples:
        (validation if (example.group or example.context) in held_out else train).append(example)
    return train, validation
