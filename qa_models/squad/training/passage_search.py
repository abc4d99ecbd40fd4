"""Finds the training passages that a search engine would give for a question."""

from collections.abc import Sequence

import tantivy

from qa_models.squad.text.features import Text

_COMMON = 0.05  # A stem that more of the passages have says little, and costs the most time.
_FEW = 100  # So many passages are quick to score, however small the collection.
_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_text_field("stems", index_option="freq")
    .add_integer_field("place", fast=True)
    .build()
)


class PassageSearch:
    """The documents' search engine, over the stems that the features already hold."""

    def __init__(self, passages: Sequence[Text]) -> None:
        self._passages, index = passages, tantivy.Index(_SCHEMA)
        writer = index.writer(num_threads=1)  # So that ties fall the same way in every process.
        for place, passage in enumerate(passages):
            writer.add_document(tantivy.Document(stems=" ".join(_terms(passage)), place=place))
        writer.commit()
        index.reload()
        self._searcher = index.searcher()

    def __reduce__(self) -> tuple[type, tuple[Sequence[Text]]]:
        return PassageSearch, (self._passages,)  # A worker builds its own index.

    def best(self, question: Text, count: int) -> list[Text]:
        """Returns up to `count` passages that are like the question, best first."""
        most = max(_COMMON * len(self._passages), _FEW)
        either = [
            (tantivy.Occur.Should, tantivy.Query.term_query(_SCHEMA, "stems", term, "freq"))
            for term in sorted(set(_terms(question)))
            if self._searcher.doc_freq("stems", term) <= most
        ]
        hits = self._searcher.search(tantivy.Query.boolean_query(either), count, count=False).hits
        places = self._searcher.fast_field_values("place", [address for _, address in hits])
        return [self._passages[int(place or 0)] for place in places]


def _terms(text: Text) -> list[str]:
    return [f"{abs(stem):x}" for stem in text.stems.tolist()]
