"""The passages of a folder in a tantivy index, as one update left them, and search by words."""

import dataclasses
import hashlib
import json
import math
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import tantivy
from tantivy import FieldType, Occur, Query

from qa_models.answer import Passage
from qa_models.documents.blocks import tidy
from qa_models.documents.folder import File
from qa_models.english import FUNCTION_WORDS

DEEPEST = 20_000  # The most matches that a search looks at.
_K1 = 1.2  # The engine's, for BM25.
# The engine adds up a score in an order that depends on its files, which moves the last bits.
_DECIMALS = 5

Scope = Collection[str] | None  # The sources to search, or None for all.


@dataclasses.dataclass(frozen=True)
class Reading:
    """What came of reading a file.

    Attributes:
        file: The file, as it was.
        id: What its passages are indexed under. It changes with the file, and with how we read.
        passages: How many it gave.
        unread: The cause for each part that was not read, or for the whole.
        time: When it was read, in seconds since 1970.
        passing: Whether it failed for a cause that may pass, such as a lock.
    """

    file: File
    id: int
    passages: int
    unread: list[str]
    time: float
    passing: bool = False


class Match(NamedTuple):
    """A passage in the index. Matches sort by where they stand in the folder."""

    source: str
    position: int
    key: int
    address: tantivy.DocAddress


class WordIndex:
    """Finds passages by BM25. It never changes, whatever is done to its files later.

    A passage is known by its key, a hash of its heading and text, which exact copies share.

    Attributes:
        readings: Each file's, by source.
        sources: The files that gave passages, sorted.
        passages: How many they gave.
    """

    def __init__(self, searcher: tantivy.Searcher, readings: Iterable[Reading]) -> None:
        self._searcher, self._analyzer = searcher, _analyzer()
        self._function_words = set(self._analyzer.analyze(" ".join(FUNCTION_WORDS)))
        self.readings = {reading.file.source: reading for reading in readings}
        self._sources = {one.id: source for source, one in self.readings.items() if one.passages}
        self.sources = sorted(self._sources.values())
        self.passages = sum(reading.passages for reading in self.readings.values())

    def search(self, question: str, limit: int, scope: Scope) -> list[tuple[float, Match]]:
        """Returns the best `limit` passages and any that tie with the last. Copies are all listed.

        A score is BM25's, as a share of the most that any text could have for this question. So
        scores compare from question to question.
        """
        words = set(self._analyzer.analyze(tidy(question)))
        terms = sorted(words - self._function_words or words)
        # The query is built from terms, so nothing in a question is ever read as syntax.
        either = [(Occur.Should, Query.term_query(SCHEMA, "words", term, "freq")) for term in terms]
        query = self._within(Query.boolean_query(either), scope)
        most = (_K1 + 1) * sum(map(self._rarity, terms))
        depth = 2 * limit
        while True:
            hits = self._searcher.search(query, depth, count=False).hits
            scores = [round(min(bm25 / most, 1), _DECIMALS) for bm25, _ in hits]
            if len(hits) < depth or scores[-1] < scores[limit - 1] or depth >= DEEPEST:
                break
            depth *= 4
        least = min(scores[:limit], default=0)
        matches = self._matches([at for _, at in hits[: sum(score >= least for score in scores)]])
        return sorted(zip(scores, matches, strict=False), key=lambda pair: (-pair[0], pair[1]))

    def find(self, scope: Scope, key: int | None = None) -> list[Match]:
        """Returns every passage, or every copy of one, in order."""
        query = Query.all_query() if key is None else Query.term_query(SCHEMA, "key", key)
        return sorted(self._matches(self._all(self._within(query, scope))))

    def stretch(self, source: str, start: int, stop: int) -> list[Passage]:
        """Returns a slice of a file's passages."""
        between = Query.range_query(SCHEMA, "position", FieldType.Integer, start, stop - 1)
        matches = sorted(self._matches(self._all(self._within(between, [source]))))
        return [self.passage(match) for match in matches]

    def keys(self, scope: Scope) -> list[int]:
        """Returns the keys of the passages, each once."""
        return sorted(set(self._numbers("key", self._all(self._within(Query.all_query(), scope)))))

    def passage(self, match: Match) -> Passage:
        """Returns a match's text and place."""
        return Passage(**json.loads(self._searcher.doc(match.address)["stored"][0]))

    def _within(self, query: Query, scope: Scope) -> Query:
        if scope is None:
            return query
        files = Query.term_set_query(SCHEMA, "file", [self.readings[name].id for name in scope])
        return query.and_must_match(Query.const_score_query(files, 0))

    def _rarity(self, term: str) -> float:
        """Returns the weight that the engine's BM25 gives a term."""
        holders = self._searcher.doc_freq("words", term)
        return math.log1p((self.passages - holders + 0.5) / (holders + 0.5))

    def _all(self, query: Query) -> list[tantivy.DocAddress]:
        count = self._searcher.search(query, 1).count  # type: ignore[attr-defined]
        return [at for _, at in self._searcher.search(query, count or 1, count=False).hits]

    def _matches(self, addresses: list[tantivy.DocAddress]) -> list[Match]:
        files, positions, keys = (self._numbers(f, addresses) for f in ("file", "position", "key"))
        return list(map(Match, map(self._sources.__getitem__, files), positions, keys, addresses))

    def _numbers(self, field: str, addresses: list[tantivy.DocAddress]) -> list[int]:
        return [int(number or 0) for number in self._searcher.fast_field_values(field, addresses)]


def open_engine(path: Path) -> tantivy.Index:
    """Opens the index in a folder, or starts one there. It raises `ValueError` for a broken one."""
    path.mkdir(exist_ok=True)
    engine = tantivy.Index(SCHEMA, str(path))
    engine.register_tokenizer("english", _analyzer())
    engine.config_reader("manual")
    return engine


def entry(passage: Passage, file_id: int, position: int) -> tantivy.Document:
    """Returns a passage as the engine takes it. The names of its folders and file are searched."""
    names = re.sub(r"(?i)(\.rst)?\.\w+(\.gz)?$", "", str(passage.source))
    document = tantivy.Document()
    document.add_text("words", f"{names}\n{searched_text(passage)}")
    document.add_integer("file", file_id)
    document.add_integer("position", position)
    document.add_integer("key", key_of(passage))
    document.add_bytes("stored", json.dumps(vars(passage)).encode())
    return document


def searched_text(passage: Passage) -> str:
    """Returns a passage under its headings, each given once."""
    titles = (passage.heading or "").split(" > ")
    above = [title for title in titles if title and f"{title}\n\n" not in passage.passage]
    return "\n".join([*above, passage.passage])


def key_of(passage: Passage) -> int:
    """Returns what a passage is known by."""
    return digest(searched_text(passage))


def digest(text: str) -> int:
    """Returns a hash of 64 bits."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("words", tokenizer_name="english", index_option="freq")
    for name in ("file", "position", "key"):
        builder.add_integer_field(name, indexed=name != "position", fast=True)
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


SCHEMA = _schema()
