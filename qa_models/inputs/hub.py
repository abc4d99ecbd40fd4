"""The files of pretrained models: from a folder, from Hugging Face's cache, or from its hub."""

import contextlib
import logging
from pathlib import Path

from qa_models.errors import InputError, root_cause
from qa_models.paths import user_path

_logger = logging.getLogger(__name__)

_SILENCE_SECONDS = 20

# Our weights were trained against these commits, so a later one upstream must not reach users.
REVISIONS = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "cross-encoder/ms-marco-MiniLM-L12-v2": "7b0235231ca2674cb8ca8f022859a6eba2b1c968",
}


def hub_file(model: str | Path, filename: str) -> Path:
    """Returns one file of a model, which is a folder or else a name on the hub.

    A file that was downloaded before takes no network call.

    Raises:
        InputError: The folder lacks the file, or the hub did not give it.
    """
    folder = user_path(model)
    if not folder.is_dir():
        return _cached(str(model), filename) or _download(str(model), filename)
    if not (folder / filename).is_file():
        raise InputError(f"The folder {model} has no {filename}.")
    return folder / filename


def _cached(name: str, filename: str) -> Path | None:
    """Looks in the cache, whose layout is documented. The library's own look-up imports slowly."""
    from huggingface_hub.constants import HF_HUB_CACHE

    repository = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    main = repository / "refs" / "main"
    revision = REVISIONS.get(name) or (main.read_text("ascii") if main.is_file() else None)
    if revision and (file := repository / "snapshots" / revision / filename).is_file():
        return file
    return None


def _download(name: str, filename: str) -> Path:
    from huggingface_hub import constants, errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

    _logger.info("Downloading %s of %s.", filename, name)
    revision, patience = REVISIONS.get(name), max(_SILENCE_SECONDS, constants.HF_HUB_ETAG_TIMEOUT)
    try:
        # The library retries a busy hub, as it should, but also gives a silent one six minutes.
        with contextlib.suppress(errors.HfHubHTTPError):
            get_hf_file_metadata(hf_hub_url(name, filename, revision=revision), timeout=patience)
        return Path(hf_hub_download(name, filename, revision=revision))
    except Exception as error:  # The hub's own errors, and those of its HTTP client.
        raise InputError(
            f"{name} is not a file or folder here, and the model hub did not give its {filename} "
            f"({root_cause(error)}). Set HF_ENDPOINT to a mirror, or put that model's config.json, "
            "tokenizer.json and model.safetensors in a folder and name that, as with --vectors."
        ) from None
