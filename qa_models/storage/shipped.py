"""The models that come with the package. They are run folders, less a reader's word vectors."""

import shutil
from pathlib import Path

from qa_models.paths import user_path
from qa_models.storage import runs

FOLDER = Path(__file__).parents[1] / "weights"
NAMES = SMALL, CAREFUL, STORIES = "shipped", "careful", "stories"
NOTICE = "NOTICE"
VECTORS = "sentence-transformers/all-MiniLM-L6-v2"  # Those of both readers.
# The hash of that model's table, which is the same from the hub and from a copy in a folder.
_VECTORS_HASH = "1b8258111b66c98d34d53333160cd607ac4786172f226cc6edd9ef3c9a3f132d"
_MINI_LM = f"""\
The word vectors are those of {VECTORS}, which is Wang et al.'s
MiniLM as Reimers and others trained it, here centred and normalised. MiniLM is licensed under the
Apache License, Version 2.0: https://www.apache.org/licenses/LICENSE-2.0
"""
_ENCODER = """\
The rereader began as a pretrained encoder, whose licence applies too. The default is a MiniLM under
the Apache License, Version 2.0, trained on MS MARCO, whose terms are for non-commercial research.
"""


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


def credit_pretrained(run: runs.SavedRun, folder: Path) -> None:
    """Adds to a folder's notice the licences of the pretrained models that the run holds."""
    file = folder / NOTICE
    notice = file.read_text("utf-8", "replace") if file.exists() else ""
    held = {_MINI_LM: run.hashes.get("vectors") == _VECTORS_HASH, _ENCODER: "encoder" in run.hashes}
    if added := [text for text in held if held[text] and text not in notice]:
        file.write_text("\n".join([notice, *added]).lstrip(), "utf-8")
