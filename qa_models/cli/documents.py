"""The flags that `ask`, `predict`, `evaluate` and `serve` share for a folder of documents."""

import os

from absl.flags import DEFINE_multi_string, FlagValues

from qa_models.answerer import Answerer
from qa_models.cli import flags
from qa_models.documents.collection import MAX_EMBEDDED, SEARCHES, Documents
from qa_models.errors import InputError
from qa_models.paths import is_within, user_path

FLAGS = "documents", "include", "exclude", "search", "index_dir"
_HELP = "A folder of documents, or one file, to find the answers in. The model is then careful."


def define(values: FlagValues, help: str = _HELP) -> None:
    """Declares the flags that `open_documents` reads, apart from the model's."""
    flags.add(values, "documents", str, None, help)
    help = "Read only the documents that fit this pattern, such as '*.pdf'. It may be repeated."
    DEFINE_multi_string("include", None, help, flag_values=values)
    help = "Leave out the files and folders that fit this pattern. It may be repeated."
    DEFINE_multi_string("exclude", None, help, flag_values=values)
    help = f"hybrid searches by meaning too, as auto does for up to {MAX_EMBEDDED:,} passages."
    flags.add(values, "search", str, "auto", help, choices=SEARCHES)
    flags.add(values, "index_dir", str, None, "Where indexes are kept. Else your cache folder.")


def open_documents(values: FlagValues, *hidden: str) -> Documents | None:
    """Returns the collection less the `hidden` files, or None without `--documents`."""
    if values.documents is None:
        refuse_idle_flags(values)
        return None
    values["model"].value = values.model or "careful"
    return index(values, flags.load_model(values), values.vectors, *hidden)


def index(
    values: FlagValues, model: Answerer | None, vectors: str | None, *hidden: str
) -> Documents:
    """Returns the collection that the flags name."""
    return Documents(
        values.documents,
        model,
        values.index_dir,
        include=_patterns(values.include, values.documents),
        exclude=[*_patterns(values.exclude, values.documents), *hidden],
        search=values.search,
        vectors=vectors,
    )


def if_within(values: FlagValues, *files: str | None) -> list[str]:
    """Returns the files of questions to hide: each would be the best hit for its own questions."""
    paths = (user_path(file).resolve() for file in files if file)
    return [str(path) for path in paths if is_within(path, values.documents)]


def refuse_idle_flags(values: FlagValues) -> None:
    """Raises `InputError` for a flag that does nothing, in a command without `--documents`."""
    for name in (*FLAGS[1:], "source", "each_file"):
        if name in values and values[name].present:
            raise InputError(f"--{name} goes with --documents.")


def _patterns(given: list[str] | None, folder: str) -> list[str]:
    """Takes `--include='*.md,*.pdf'` as two patterns, and the name of a file as one."""
    patterns = []
    for text in given or ():
        is_path = any(os.path.lexists(user_path(top) / user_path(text)) for top in (".", folder))
        parts = [part.strip() for part in text.split(",") if part.strip()]
        patterns += [text] if is_path or not parts else parts
    return patterns
