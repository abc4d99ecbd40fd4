"""The flags that `ask`, `predict`, `evaluate` and `serve` share for a folder of documents."""

import os

from absl.flags import DEFINE_multi_string, FlagValues, register_validator

from qa_models.answerer import Answerer
from qa_models.cli import flags
from qa_models.documents.collection import MAX_EMBEDDED, SEARCHES, Documents
from qa_models.errors import InputError
from qa_models.paths import is_within, user_path

FLAGS = "documents", "include", "exclude", "search", "index_dir"
_HELP = "A folder of documents, or one file, to find the answers in. The model is then careful."


def define(values: FlagValues, help: str = _HELP) -> None:
    """Declares the flags that `index` reads, apart from the model's."""
    flags.add(values, "documents", str, None, help)
    help = "Read only the documents that fit this pattern, such as '*.pdf'. It may be repeated."
    DEFINE_multi_string("include", None, help, flag_values=values)
    help = "Leave out the files and folders that fit this pattern. It may be repeated."
    DEFINE_multi_string("exclude", None, help, flag_values=values)
    help = f"hybrid searches by meaning too, as auto does for up to {MAX_EMBEDDED:,} passages."
    flags.add(values, "search", str, "auto", help, choices=SEARCHES)
    flags.add(values, "index_dir", str, None, "Where indexes are kept. Else your cache folder.")
    tie_to_documents(values, *FLAGS[1:])


def tie_to_documents(values: FlagValues, *names: str) -> None:
    """Has parsing refuse these flags without `--documents`, where they would do nothing."""

    def check(folder: str | None) -> bool:
        if folder is None and (typed := [name for name in names if values[name].present]):
            raise InputError(f"--{typed[0]} goes with --documents.")
        return True

    register_validator("documents", check, flag_values=values)


def open_documents(values: FlagValues, *questions: str) -> Documents:
    """Returns the collection with its model, less these files of questions."""
    values["model"].value = values.model or "careful"
    return index(values, flags.load_model(values), values.vectors, *questions)


def load(values: FlagValues, *questions: str) -> Answerer | Documents:
    """Returns what answers: the collection that the flags name, or else the model."""
    if values.documents is None:
        return flags.load_model(values)
    return open_documents(values, *questions)


def index(
    values: FlagValues, model: Answerer | None, vectors: str | None, *questions: str
) -> Documents:
    """Returns the collection, less these files: each would be the best hit for its questions."""
    paths = (user_path(file).resolve() for file in questions)
    hidden = [str(path) for path in paths if is_within(path, values.documents)]
    return Documents(
        values.documents,
        model,
        values.index_dir,
        include=_patterns(values.include, values.documents),
        exclude=[*_patterns(values.exclude, values.documents), *hidden],
        search=values.search,
        vectors=vectors,
    )


def _patterns(given: list[str] | None, folder: str) -> list[str]:
    """Takes `--include='*.md,*.pdf'` as two patterns, and the name of a file as one."""
    patterns = []
    for text in given or ():
        is_path = any(os.path.lexists(user_path(top) / user_path(text)) for top in (".", folder))
        parts = [part.strip() for part in text.split(",") if part.strip()]
        patterns += [text] if is_path or not parts else parts
    return patterns
