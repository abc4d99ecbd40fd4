"""The libraries for documents, which an install for answering leaves out."""

import importlib.util

from qa_models.errors import InputError

MODULES = (
    "docutils",
    "lxml",
    "markdown_it",
    "pypdfium2",
    "selectolax",
    "tantivy",
    "tinycss2",
    "webencodings",
)


def require() -> None:
    """Raises `InputError` with what to install, unless all of them are there."""
    if not all(map(importlib.util.find_spec, MODULES)):
        raise InputError("Reading documents needs: pip install -r requirements-documents.txt")
