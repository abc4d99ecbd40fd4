"""The passages of a folder in a tantivy index, kept in step with its files.

The index has two kinds of entry: a passage, and a note of how far a file has been read. Tantivy
commits both at once, so whenever a build is stopped, the notes describe the passages.
"""

import dataclasses
import hashlib
import itertools
import json
import logging
import math
import re
import shutil
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import tantivy
from tqdm import tqdm

from qa_models.answer import Passage
from qa_models.documents import files, folder
from qa_models.documents.blocks import UnreadableError, tidy
from qa_models.documents.words import FUNCTION_WORDS

_logger = logging.getLogger(__name__)

COMMIT_SECONDS = 5.0  # The most work that a kill can lose.
_WRITER_BYTES = 50_000_000
_K1 = 1.2  # The engine's, for BM25.


@dataclasses.dataclass
class _Note:
    """How far a file has been read: its first `passages` are in the index."""

    source: str
    stamp: str
    passages: int = 0
    finished: bool = False
    problem: str | None = None


class WordIndex:
    """Stores passages, and finds them by BM25. Only one process at a time may call `update`.

    A passage is known by its key, a hash of its heading and text, which exact copies share.
    Searches see the index as the last `update` left it, whatever other processes do to it later.
    """

    def __init__(self, path: Path) -> None:
        self._analyzer, self._schema = _analyzer(), _schema()
        self._function_words = set(self._analyzer.analyze(" ".join(FUNCTION_WORDS)))
        try:
            self._open(path)
        except ValueError:
            _logger.warning("The index cannot be opened, so it is built again.")
            shutil.rmtree(path)
            self._open(path)

    def _open(self, path: Path) -> None:
        path.mkdir(exist_ok=True)
        self._index = tantivy.Index(self._schema, str(path))
        self._index.register_tokenizer("english", self._analyzer)
        self._index.config_reader("manual")
        self._load()

    def _load(self) -> None:
        self._index.reload()
        self._searcher = self._index.searcher()
        notes = (_Note(**self._stored(at)) for at in self._all("note"))
        self._notes = {note.source: note for note in notes}
        self.files = sum(note.passages > 0 for note in self._notes.values())
        self.passages = sum(note.passages for note in self._notes.values())

    def update(self, found: Sequence[folder.File]) -> None:
        """Reads the files that are new or changed, forgets those that are gone, and names skips."""
        notes = {
            file.source: note
            for file in found
            if (note := self._notes.get(file.source)) and note.stamp == file.stamp
        }
        stale = self._notes.keys() - notes.keys()
        unread = [f for f in found if f.source not in notes or not notes[f.source].finished]
        if stale or unread:
            writer = self._index.writer(_WRITER_BYTES, num_threads=1)
            try:
                for source in stale:
                    writer.delete_documents_by_term("passage_of", source)
                    writer.delete_documents_by_term("note_of", source)
                self._read(writer, unread, notes)
                writer.commit()
            finally:
                writer.wait_merging_threads()  # This also gives up tantivy's lock.
            self._load()
        for source, note in sorted(self._notes.items()):
            if note.problem:
                folder.warn_skipped(source, note.problem)

    def search(self, question: str, limit: int) -> list[tuple[int, float, tantivy.DocAddress]]:
        """Returns the key, score and address of the best passages. Copies are all listed.

        A score is BM25's, as a share of the most that any text could have for this question. So
        scores compare from question to question.
        """
        words = set(self._analyzer.analyze(tidy(question)))
        terms = sorted(words - self._function_words or words)
        # The query is built from terms, so nothing in a question is ever read as syntax.
        query = tantivy.Query.boolean_query(
            [
                (
                    tantivy.Occur.Should,
                    tantivy.Query.term_query(self._schema, "words", term, "freq"),
                )
                for term in terms
            ]
        )
        hits = self._searcher.search(query, limit, count=False).hits
        keys = self._keys([at for _, at in hits])
        most = (_K1 + 1) * sum(map(self._rarity, terms))
        return [(key, min(bm25 / most, 1), at) for key, (bm25, at) in zip(keys, hits, strict=True)]

    def _rarity(self, term: str) -> float:
        """Returns the weight that the engine's BM25 gives a term."""
        holders = self._searcher.doc_freq("words", term)
        return math.log1p((max(self._searcher.num_docs - holders, 0) + 0.5) / (holders + 0.5))

    def addresses(self) -> dict[int, tantivy.DocAddress]:
        """Returns where one passage with each key is."""
        addresses = self._all("passage")[::-1]  # So that the first copy wins.
        return dict(zip(self._keys(addresses), addresses, strict=True))

    def passage(self, address: tantivy.DocAddress) -> Passage:
        """Returns the passage at an address."""
        return Passage(**self._stored(address))

    def _read(
        self, writer: tantivy.IndexWriter, unread: list[folder.File], notes: dict[str, _Note]
    ) -> None:
        due = time.monotonic() + COMMIT_SECONDS
        total = sum(file.size for file in unread)
        added = 0
        with tqdm(
            total=total, desc="Reading", unit="B", unit_scale=True, disable=not unread
        ) as bar:
            for file in unread:
                note = notes.get(file.source) or _Note(file.source, file.stamp)
                end = bar.n + file.size
                for passage in _add_passages(writer, file, note):
                    added += 1
                    bar.update(min(len(passage.passage), end - bar.n))  # About a byte a character.
                    if time.monotonic() >= due:
                        _add_note(writer, note)
                        writer.commit()
                        bar.set_postfix_str(f"{added:,} passages")
                        due = time.monotonic() + COMMIT_SECONDS
                _add_note(writer, note)
                bar.update(end - bar.n)
            bar.set_postfix_str(f"{added:,} passages")

    def _all(self, kind: str) -> list[tantivy.DocAddress]:
        query = tantivy.Query.term_query(self._schema, "kind", kind, "basic")
        limit = max(self._searcher.doc_freq("kind", kind), 1)
        return [at for _, at in self._searcher.search(query, limit, count=False).hits]

    def _keys(self, addresses: list[tantivy.DocAddress]) -> list[int]:
        return [int(key or 0) for key in self._searcher.fast_field_values("key", addresses)]

    def _stored(self, address: tantivy.DocAddress) -> dict:
        return json.loads(self._searcher.doc(address)["stored"][0])


def searched_text(passage: Passage) -> str:
    """Returns a passage under its headings, each given once."""
    titles = (passage.heading or "").split(" > ")
    above = [title for title in titles if title and f"{title}\n\n" not in passage.passage]
    return "\n".join([*above, passage.passage])


def _add_passages(writer: tantivy.IndexWriter, file: folder.File, note: _Note) -> Iterator[Passage]:
    """Adds the passages that `note` does not count yet, and yields each."""
    name = re.sub(r"(\.\w+)+$", "", file.source.rpartition("/")[2])
    try:
        read = (part for part in files.read_passages(file.path) if isinstance(part, Passage))
        for passage in itertools.islice(read, note.passages, None):
            text = searched_text(passage)
            digest = hashlib.blake2b(text.encode(), digest_size=8).digest()
            entry = tantivy.Document()
            entry.add_text("kind", "passage")
            entry.add_text("passage_of", file.source)
            entry.add_text("words", f"{name}\n{text}")
            entry.add_integer("key", int.from_bytes(digest, signed=True))
            entry.add_bytes("stored", json.dumps(vars(passage) | {"source": file.source}).encode())
            writer.add_document(entry)
            note.passages += 1
            yield passage
    except UnreadableError as error:
        writer.delete_documents_by_term("passage_of", file.source)
        note.passages, note.problem = 0, tidy(str(error))
    note.finished = True


def _add_note(writer: tantivy.IndexWriter, note: _Note) -> None:
    writer.delete_documents_by_term("note_of", note.source)
    entry = tantivy.Document()
    entry.add_text("kind", "note")
    entry.add_text("note_of", note.source)
    entry.add_bytes("stored", json.dumps(vars(note)).encode())
    writer.add_document(entry)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in ("kind", "passage_of", "note_of"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    builder.add_text_field("words", tokenizer_name="english", index_option="freq")
    builder.add_integer_field("key", fast=True)
    builder.add_bytes_field("stored", stored=True)
    return builder.build()


def _analyzer() -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    for step in (
        tantivy.Filter.remove_long(64),
        tantivy.Filter.lowercase(),
        tantivy.Filter.ascii_fold(),
        tantivy.Filter.stemmer("english"),
    ):
        builder = builder.filter(step)
    return builder.build()
