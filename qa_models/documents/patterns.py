"""The patterns of `include` and `exclude`, and the files that they choose."""

import fnmatch
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from qa_models.errors import InputError
from qa_models.paths import user_path

Patterns = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None


class Pattern:
    """Fits a path, a folder on it or the end of either, in any letter case.

    It may also be a path as one types it, from the working folder or absolute.
    """

    def __init__(self, text: str | os.PathLike[str], root: Path) -> None:
        self.text = os.fspath(text)
        forms = [("*", Path(self.text).as_posix())]
        for start in (Path(), root):
            typed = start / user_path(text)
            # A link stands for itself and for what it leads to.
            for path in (_real(typed), _real(typed.parent) / typed.name):
                if root in path.parents:
                    forms.append(("", path.relative_to(root).as_posix()))
        globs = [
            f"{above}/{spelling.replace('**/', '*').strip('/')}/*"
            for above, form in forms
            for spelling in (form, form.replace("[", "[[]"))  # A name may have brackets in it.
        ]
        self._regex = re.compile("|".join(fnmatch.translate(_plain(each)) for each in globs))

    def fits(self, source: str) -> bool:
        """Takes a path within the folder."""
        return bool(self._regex.match(_plain(f"/{source}/")))


class Choice:
    """Which files of a folder are read. It raises `InputError` for a pattern that fits nothing."""

    def __init__(self, root: Path, include: Patterns, exclude: Patterns) -> None:
        self._root = root
        self.include, self.exclude = (
            [Pattern(text, root if root.is_dir() else _real(root.parent)) for text in _list(given)]
            for given in (include, exclude)
        )
        for name, patterns in (("include", self.include), ("exclude", self.exclude)):
            for text in self.idle(patterns):
                raise InputError(
                    f"The {name} pattern {text!r} fits nothing in {root}. Give the name or the "
                    "path of a file or a folder in it, or a pattern such as '*.pdf'."
                )

    def includes(self, source: str) -> bool:
        """Tells whether `include` lets a file in."""
        return not self.include or any(pattern.fits(source) for pattern in self.include)

    def excludes(self, source: str) -> bool:
        """Tells whether `exclude` leaves a file or a folder out."""
        return any(pattern.fits(source) for pattern in self.exclude)

    def idle(self, patterns: Iterable[Pattern]) -> list[str]:
        """Returns those that fit nothing, not even what is hidden or left out by another."""
        return [each.text for each in patterns if not any(map(each.fits, self._everything()))]

    def _everything(self) -> Iterator[str]:
        if self._root.is_file():
            yield self._root.name
        for above, folders, files in os.walk(self._root):
            within = "".join(f"{part}/" for part in Path(above).relative_to(self._root).parts)
            yield from (within + name for name in (*folders, *files))


def _list(given: Patterns) -> list[str | os.PathLike[str]]:
    return [given] if isinstance(given, str | os.PathLike) else list(given or ())


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike `resolve`, it bears a loop of links.


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()
