"""The reader that comes with the package: a run folder without its word vectors."""

import shutil
import tempfile
from pathlib import Path

from qa_models.errors import InputError
from qa_models.inputs.vectors import WordVectors, open_vectors
from qa_models.paths import user_path
from qa_models.squad.answering import Reader
from qa_models.squad.config import SquadConfig
from qa_models.squad.model import MatchLSTMReader
from qa_models.storage import runs

FOLDER = Path(__file__).with_name("shipped")
VECTORS = "sentence-transformers/all-MiniLM-L6-v2"


class ShippedReader(Reader):
    """The reader that `qa_models.load()` returns."""

    def save(self, folder: str | Path) -> None:
        """Writes an ordinary run folder, which opens with no network. It must be new or empty."""
        folder = user_path(folder).resolve()
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} is not empty. Name a new folder.")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            whole = Path(scratch, "run")
            whole.mkdir()
            for name in (runs.CONFIG, runs.MODEL, runs.METRICS):
                shutil.copyfile(FOLDER / name, whole / name)
            self._vectors.save(whole)
            if folder.exists():
                folder.rmdir()
            whole.rename(folder)


def open_shipped(vectors: str | Path | None = None) -> ShippedReader:
    """Opens the shipped reader. `vectors` is a copy of the hub's model, to use in its place."""
    table, run = open_shipped_vectors(vectors), runs.read_run(FOLDER)
    return ShippedReader(run.load_network(MatchLSTMReader), table, run.settings(SquadConfig))


def open_shipped_vectors(vectors: str | Path | None) -> WordVectors:
    """Opens the word vectors, and checks that they are the ones that the weights learnt to read."""
    name = str(vectors or VECTORS)
    table, expected = open_vectors(name, None), runs.read_run(FOLDER).hashes["vectors"]
    if table.fingerprint != expected:
        raise InputError(
            f"The shipped reader needs the word vectors of {VECTORS} (hash {expected[:12]}), but "
            f"{name} has others (width {table.width}, hash {table.fingerprint[:12]}). Put that "
            "model's model.safetensors and tokenizer.json in a folder, and name it as the vectors."
        )
    return table
