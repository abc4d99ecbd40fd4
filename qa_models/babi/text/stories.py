"""Stories as ids. Training and answering share this."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from qa_models.babi.text.tokens import (
    UNKNOWN,
    Vocabulary,
    sentence_spans,
    sentence_tokens,
    stem,
    tokenize,
)
from qa_models.inputs.examples import Example


@dataclasses.dataclass(frozen=True, slots=True, eq=False)
class Story:
    """A question with its statements, as ids.

    Attributes:
        question: The question's tokens.
        words: The statements' tokens, end to end.
        lengths: How many tokens each statement has.
        stems: The different stems of all these tokens. Each gets a memory cell.
        cells: For each of `tokens`, the place of its stem in `stems`.
        unknown: The different words that the vocabulary lacks, in order.
        unseen: For each cell, the word that owns it if the vocabulary lacks its stem, or else "".
        untold: The words for whom or what the question is about, if the story never mentions them.
    """

    question: np.ndarray
    words: np.ndarray
    lengths: np.ndarray
    stems: np.ndarray
    cells: np.ndarray
    unknown: tuple[str, ...] = ()
    unseen: tuple[str, ...] = ()
    untold: tuple[str, ...] = ()

    @property
    def tokens(self) -> np.ndarray:
        """The report's input, without its markers."""
        return np.concatenate([self.question, self.words])

    def without(self, hidden: np.ndarray) -> Story:
        """Returns the story with the words of some stems made unknown. They keep their cells."""
        tokens = np.where(hidden[self.stems][self.cells], UNKNOWN, self.tokens)
        asked = len(self.question)
        return Story(tokens[:asked], tokens[asked:], self.lengths, self.stems, self.cells)


class _Sentence(NamedTuple):
    words: list[str]
    ids: list[int]
    stems: list[int]
    unknown: list[str]


class StoryEncoder:
    """Turns text into `Story`s. Make one for each lot of texts: it remembers their sentences."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._stems = dict(vocabulary.stem_ids)
        self._subjects = {self._stems[text] for text in vocabulary.subjects}
        self._seen: dict[tuple[str, str], _Sentence] = {}

    def __call__(self, question: str, context: str) -> Story:
        sentences = [self._encode(question, "?")]
        sentences += [self._encode(context[a:b], ".") for a, b in sentence_spans(context)]
        return self._story(sentences)

    def from_tokens(self, sentences: Iterable[Iterable[str]]) -> Story:
        """Takes the tokens of the question, and then those of each statement."""
        return self._story([self._encode(" ".join(words), ".") for words in sentences])

    def _story(self, sentences: list[_Sentence]) -> Story:
        unknown = tuple(dict.fromkeys(word for one in sentences for word in one.unknown))
        if unknown:
            sentences = self._with_new_names_apart(sentences, unknown)
        asked, *statements = sentences
        token_stems = np.array([each for one in sentences for each in one.stems], np.int32)
        stems, cells = np.unique(token_stems, return_inverse=True)
        owners: dict[int, str] = {}
        for one in (one for one in sentences if one.unknown):
            for each, word in zip(one.stems, one.words, strict=True):
                owners.setdefault(each, word)
        known = len(self._vocabulary.stem_ids)
        return Story(
            question=np.array(asked.ids, np.int32),
            words=np.array([each for one in statements for each in one.ids], np.int32),
            lengths=np.array([len(one.ids) for one in statements], np.int32),
            stems=stems,
            cells=cells.astype(np.int32),
            unknown=unknown,
            unseen=tuple(owners[each] if each >= known else "" for each in stems.tolist()),
            untold=self._untold(asked, statements) if self._subjects else (),
        )

    def _with_new_names_apart(
        self, sentences: list[_Sentence], unknown: tuple[str, ...]
    ) -> list[_Sentence]:
        """Keeps Christina from Christopher: an unknown word with a capital is its own stem.

        It is no name if the story has its stem in lower case too, as with "Tigers" and "tiger".
        """
        common = {stem(word) for one in sentences for word in one.words if word.islower()}
        names = {
            word: self._stems.setdefault(word.casefold(), len(self._stems))
            for word in unknown
            if word[0].isupper() and stem(word) not in common
        }
        return [one._replace(stems=list(map(names.get, one.words, one.stems))) for one in sentences]

    def _untold(self, asked: _Sentence, statements: list[_Sentence]) -> tuple[str, ...]:
        """An unknown word is a subject if it has a capital, or if the question has no other."""
        told = {each for one in statements for each in one.stems}
        subjects, doubtful, has_subject = [], [], False
        for place, (word, each) in enumerate(zip(asked.words, asked.stems, strict=True)):
            unseen = each >= len(self._vocabulary.stem_ids) and word[0].isalnum()
            if each in told:
                has_subject |= unseen or each in self._subjects
            elif each in self._subjects or (unseen and place and word.istitle()):
                subjects.append(word)
            elif unseen:
                doubtful.append(word)
        return tuple(dict.fromkeys(subjects or ([] if has_subject else doubtful)))

    def _encode(self, text: str, stop: str) -> _Sentence:
        """An unknown stem gets an id of its own."""
        if (text, stop) not in self._seen:
            words = self._vocabulary.join_phrases(sentence_tokens(text, stop))
            ids = [self._vocabulary.id(word) for word in words]
            stems = [self._stems.setdefault(stem(word), len(self._stems)) for word in words]
            unknown = [word for word, index in zip(words, ids, strict=True) if index == UNKNOWN]
            self._seen[text, stop] = _Sentence(words, ids, stems, unknown)
        return self._seen[text, stop]


def input_tokens(question: str, context: str) -> list[str]:
    """Returns the question's tokens and then the statements', as the encoder reads them."""
    tokens = sentence_tokens(question, "?")
    for start, end in sentence_spans(context):
        tokens += sentence_tokens(context[start:end])
    return tokens


def target_tokens(example: Example, objective: str) -> list[str]:
    """Returns what the decoder should write between BOS and EOS."""
    if objective == "reverse":
        return input_tokens(example.question, example.context)[::-1]
    return tokenize(example.answers[0].text)
