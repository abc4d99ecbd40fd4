"""Tells a reader where a passage stands, which the passage itself seldom says."""

import re
from pathlib import PurePosixPath

from qa_models.answer import Passage

_MOST_WORDS = 10  # From the start, which names the document, and as many from the end.


def titled(passage: Passage) -> str:
    """Returns a passage below a line such as "leeds office > Opening hours", if it has a place."""
    name = ""
    if isinstance(passage.source, str) and passage.record is None:
        path = PurePosixPath(passage.source)
        name = " ".join(re.findall(r"[^\W_]+", f"{path.parent.name} {path.name.partition('.')[0]}"))
    words = " > ".join(filter(None, (name, passage.heading))).split()
    del words[_MOST_WORDS:-_MOST_WORDS]
    return f"{' '.join(words)}\n\n{passage.passage}" if words else passage.passage
