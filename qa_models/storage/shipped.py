"""The models that come with the package. They are run folders, less a reader's word vectors."""

import shutil
from pathlib import Path

from qa_models.paths import user_path
from qa_models.storage import runs

FOLDER = Path(__file__).parents[1] / "weights"
NAMES = SMALL, CAREFUL, STORIES = "shipped", "careful", "stories"
NOTICE = "NOTICE"
VECTORS = "sentence-transformers/all-MiniLM-L6-v2"  # Those of both readers.


def find_run(name: str) -> runs.SavedRun:
    """Opens the run folder at this path or, where there is none, the model of this name."""
    if name in NAMES and not (user_path(name) / runs.CONFIG).exists():
        return read(name)
    return runs.read_run(name)


def read(name: str) -> runs.SavedRun:
    """Opens the model that ships under this name."""
    return runs.read_run(FOLDER / name)


def ships(run: runs.SavedRun) -> bool:
    """Whether the run is one of the package's own."""
    return run.folder.parent == FOLDER


def copy_notice(origin: runs.SavedRun | None, folder: Path) -> None:
    """Gives a folder the licence of the run that its weights come from, if that has one."""
    if origin and (origin.folder / NOTICE).is_file():
        shutil.copyfile(origin.folder / NOTICE, folder / NOTICE)
