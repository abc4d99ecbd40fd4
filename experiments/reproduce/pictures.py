"""The page's pictures. Each file carries a hash of its data, which shows when it is stale."""

import dataclasses
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from PIL import Image

from qa_models.inputs.sources import stable_hash

FOLDER = "images/reproduction"  # Beside the page.


@dataclasses.dataclass(frozen=True)
class Picture:
    """A drawing, and all the data that it draws, which JSON must be able to hold."""

    name: str
    draw: Callable[[Figure, Any], None]
    data: Any

    def save(self, docs: Path) -> None:
        figure = Figure(layout="constrained")
        self.draw(figure, self.data)
        self._path(docs).parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(self._path(docs), dpi=100, metadata={"Data": self._hash(), "Software": None})

    def is_saved(self, docs: Path) -> bool:
        """Whether the file was drawn from this data."""
        if not self._path(docs).exists():
            return False
        with Image.open(self._path(docs)) as image:
            return image.info.get("Data") == self._hash()

    def _path(self, docs: Path) -> Path:
        return docs / FOLDER / f"{self.name}.png"

    def _hash(self) -> str:
        return stable_hash(json.dumps(self.data)).hex()


class Gallery(list[Picture]):
    """Collects the pictures that a page shows."""

    def show(self, name: str, caption: str, draw: Callable[[Figure, Any], None], data: Any) -> str:
        """Returns the Markdown for a picture, or says that its runs are missing."""
        if data is None or data in ([], {}):
            return "*Not run.*"
        self.append(Picture(name, draw, data))
        return f"![{caption}]({FOLDER}/{name}.png)"
