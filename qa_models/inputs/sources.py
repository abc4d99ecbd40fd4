"""Where a data set comes from, and what makes two copies of it the same."""

import collections
import hashlib
import logging
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from qa_models.errors import InputError
from qa_models.inputs.download import Download, Unreachable, prepare
from qa_models.inputs.examples import Example
from qa_models.paths import cache_folder, user_path

_logger = logging.getLogger(__name__)

T = TypeVar("T")

_VALIDATION_BOUND = 0.1


def load_source(
    source: str,
    data_dir: str | None,
    *,
    name: str,
    folder: str,
    downloads: Sequence[Download],
    layout: str,
    files: Callable[[Path], T],
    builder: Callable[[Path, Sequence[Path]], Any],
    tfds: Callable[[Any], T],
    sample: Callable[[], T],
) -> tuple[str, T]:
    """Loads a data set as `--source` says. Returns "files", "tfds" or "sample", and the data.

    Args:
        source: "official", "sample" or "auto".
        data_dir: The `--data_dir` flag. One that is given never falls back to the sample.
        name: The data set's name, for messages.
        folder: Its folder's name in the data folder, and in the TFDS folder.
        downloads: Its published files.
        layout: What belongs in its folder, for messages.
        files: Reads its folder, if that holds anything. A missing part is this call's error.
        builder: Makes its TFDS builder for a TFDS folder and the downloaded files.
        tfds: Reads the builder, once that is prepared.
        sample: Generates a stand-in.
    """
    reason = "--source=sample"
    if source != "sample":
        root = data_folder(data_dir)
        if any((root / folder).glob("[!.]*")):
            return "files", files(root / folder)
        remedy = f"Put {layout} in {root / folder}, or set $QA_MODELS_MIRROR to a mirror."
        try:
            prepared = prepare(builder, downloads, root / "tfds" / folder)
        except Unreachable as error:
            reason = f"{name} is not in {root}, and {error}"
            if source == "official" or data_dir is not None:
                raise InputError(f"{reason}. {remedy}") from None
        except InputError as error:
            raise InputError(f"Cannot download {name}: {error}. {remedy}") from None
        else:
            return "tfds", tfds(prepared)
    _logger.warning("Using a generated sample (%s). Its scores are not benchmark scores.", reason)
    return "sample", sample()


def data_folder(data_dir: str | None) -> Path:
    """Returns `data_dir`, else `$QA_MODELS_DATA`, else a folder in the user's cache."""
    return user_path(data_dir or os.environ.get("QA_MODELS_DATA") or cache_folder())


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
    group goes with its context. One group always stays in training, and so does any that would take
    validation past both a tenth of the examples and twice its share.
    """
    sizes = collections.Counter(example.group or example.context for example in examples)
    wanted = min(round(share * len(sizes)), len(sizes) - 1)
    room = max(2 * share, _VALIDATION_BOUND) * len(examples)
    held_out: set[str] = set()
    for group in sorted(sizes, key=stable_hash):
        if len(held_out) < wanted and sizes[group] <= room:
            held_out.add(group)
            room -= sizes[group]
    train: list[Example] = []
    validation: list[Example] = []
    for example in examples:
        (validation if (example.group or example.context) in held_out else train).append(example)
    return train, validation
