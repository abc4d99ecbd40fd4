"""The readers that come with the package: run folders without their word vectors."""

from pathlib import Path

from qa_models.errors import InputError
from qa_models.inputs.vectors import WordVectors, open_vectors
from qa_models.paths import user_path
from qa_models.storage import runs

FOLDER = Path(__file__).with_name("weights")
SMALL, CAREFUL = "shipped", "careful"
VECTORS = "sentence-transformers/all-MiniLM-L6-v2"


def find_run(name: str) -> runs.SavedRun:
    """Opens the run folder at this path or, where there is none, the model of this name."""
    if name in (SMALL, CAREFUL) and not (user_path(name) / runs.CONFIG).exists():
        return read(name)
    return runs.read_run(name)


def read(name: str) -> runs.SavedRun:
    """Opens the model that ships under this name."""
    return runs.read_run(FOLDER / name)


def ships(run: runs.SavedRun) -> bool:
    """Whether the run is one of the package's own."""
    return run.folder.parent == FOLDER


def open_vectors_of(run: runs.SavedRun, name: str | None) -> WordVectors:
    """Opens the word vectors, and checks that they are the ones that the weights learnt to read."""
    name = name or VECTORS
    table, expected = open_vectors(name, None), run.hashes["vectors"]
    if table.fingerprint != expected:
        raise InputError(
            f"The shipped reader needs the word vectors of {VECTORS} (hash {expected[:12]}), but "
            f"{name} has others (width {table.width}, hash {table.fingerprint[:12]}). Put that "
            "model's model.safetensors and tokenizer.json in a folder, and name it as the vectors."
        )
    return table
