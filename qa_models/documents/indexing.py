"""Brings the index of words into step with a folder's files.

Tantivy keeps a deleted passage on disk and in BM25's statistics, so nothing is ever deleted: when
passages must go, the index is written anew from the rest. A file gets its note once its passages
are committed, and one with passages and no note is read on from where it was stopped.
"""

import contextlib
import dataclasses
import functools
import importlib.util
import json
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from qa_models.documents import cache, files, index, libraries
from qa_models.documents.blocks import Unread, UnreadableError, tidy
from qa_models.documents.folder import File
from qa_models.documents.index import Reading, WordIndex

COMMIT_SECONDS = 5.0  # The most work that a kill can lose.
_WRITER_BYTES = 50_000_000


def update(path: Path, found: Sequence[File], earlier: Iterable[Reading]) -> WordIndex:
    """Returns the index at `path` with just these files in it. One process at a time may call it.

    A file that gave nothing is tried again, unless it is among `earlier` with a lasting cause.
    """
    try:
        build = _Build(path)
    except ValueError:
        cache.discard(path)
        build = _Build(path)
    failed = {one.file: one for one in earlier if not (one.passages or one.passing)}
    with build.writing():
        known = {file: failed.get(file) or build.noted(file) for file in found}
        build.readings = [reading for reading in known.values() if reading]
        build.read([file for file, reading in known.items() if not reading])
        build.drop_the_rest()
    return WordIndex(build.searcher, build.readings)


class _Build:
    """An index that is being written."""

    def __init__(self, path: Path) -> None:
        self._engine = index.open_engine(path)
        self.searcher = self._engine.searcher()
        self._notes_file = path / "notes.json"
        self._notes = json.loads(self._notes_file.read_bytes()) if self._notes_file.exists() else {}
        self.readings: list[Reading] = []

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        try:
            self._writer = self._engine.writer(_WRITER_BYTES, num_threads=1)
            try:
                yield
                self._writer.garbage_collect_files()
            finally:
                self._writer.wait_merging_threads()  # This also gives up tantivy's lock.
        except ValueError as error:  # It is how tantivy reports a full disk.
            raise OSError(str(error)) from error

    def noted(self, file: File) -> Reading | None:
        """Returns a file's reading, if all of it is in the index."""
        note = self._notes.get(str(file_id := _id(file)))
        reading = note and Reading(file, file_id, *note)
        return reading if reading and reading.passages == self._count(file_id) else None

    def read(self, unread: list[File]) -> None:
        """Adds files."""
        if not unread:
            return
        due, added = time.monotonic() + COMMIT_SECONDS, 0
        total = sum(file.size for file in unread)
        with tqdm(total=total, desc="Reading", unit="B", unit_scale=True) as bar:
            for file in unread:
                end = bar.n + file.size
                for characters in self._add(file):
                    added += 1
                    bar.update(min(characters, end - bar.n))  # About a byte a character.
                    if time.monotonic() >= due:
                        self._commit()
                        bar.set_postfix_str(f"{added:,} passages")
                        due = time.monotonic() + COMMIT_SECONDS
                bar.update(end - bar.n)
            self._commit()
            bar.set_postfix_str(f"{added:,} passages")

    def drop_the_rest(self) -> None:
        """Leaves only the passages of `readings`."""
        old = WordIndex(self.searcher, self.readings)
        if old.passages == self.searcher.num_docs:
            return
        self._writer.delete_all_documents()
        for source in old.sources:
            for match in old.find([source]):
                entry = index.entry(old.passage(match), old.readings[source].id, match.position)
                self._writer.add_document(entry)
        self._commit()

    def _add(self, file: File) -> Iterator[int]:
        """Adds the passages that the index lacks, and yields the length of each."""
        file_id, passages, unread, passing = _id(file), 0, [], False
        there = self._count(file_id)
        try:
            for part in files.read_passages(file.path):
                if isinstance(part, Unread):
                    unread.append(tidy(part.cause))
                    continue
                if passages >= there:
                    passage = dataclasses.replace(part, source=file.source)
                    self._writer.add_document(index.entry(passage, file_id, passages))
                    yield len(part.passage)
                passages += 1
        except UnreadableError as error:
            passages, unread, cause = 0, [tidy(str(error))], error.__cause__
            passing = isinstance(cause, MemoryError) or bool(getattr(cause, "errno", None))
        if not (passages or unread):
            unread = ["it has no text"]
        self.readings.append(Reading(file, file_id, passages, unread, time.time(), passing))

    def _count(self, file_id: int) -> int:
        return self.searcher.doc_freq("file", file_id)

    def _commit(self) -> None:
        self._writer.commit()
        self._engine.reload()
        self.searcher = self._engine.searcher()
        notes = {r.id: (r.passages, r.unread, r.time) for r in self.readings if r.passages}
        cache.write_json(self._notes_file, notes)


def _id(file: File) -> int:
    return index.digest(f"{_how_we_read()} {file.stamp} {file.source}")


@functools.cache
def _how_we_read() -> int:
    """Returns a hash that changes with the code that reads, or a new install of its libraries."""
    here = Path(__file__).parent
    paths = sorted([*here.rglob("*.py"), *here.with_name("inputs").rglob("*.py")])
    paths.append(here.with_name("english.py"))
    modules = *libraries.MODULES, "charset_normalizer", "openpyxl"
    specs = filter(None, map(importlib.util.find_spec, modules))
    installed = [Path(spec.origin).stat().st_mtime for spec in specs if spec.origin]
    return index.digest(repr(([path.read_bytes() for path in paths], installed)))
