"""A trained reader, from text to answers."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf

from qa_models.answer import Answer, Explanation
from qa_models.answerer import Answerer
from qa_models.errors import InputError
from qa_models.inputs.vectors import WordVectors, load_vectors
from qa_models.squad import encoding
from qa_models.squad import spans as _spans
from qa_models.squad.config import SquadConfig
from qa_models.squad.features import Text, describe
from qa_models.squad.model import MatchLSTMReader
from qa_models.squad.tokens import Tokens, tokenize
from qa_models.squad.windows import Window, windows
from qa_models.storage import runs

# XLA compiles the match loop for each number of rows and each question length, so there are few.
_BATCH_ROWS = 32, 8, 1
_QUESTION_LENGTHS = 16, 32, encoding.MAX_QUESTION_TOKENS
_CHUNK_CHARACTERS = 1_000_000  # Of passages that are tokenised and sorted by length together.


@dataclasses.dataclass(frozen=True)
class _Passage:
    tokens: Tokens
    parts: list[tuple[Window, Text]]


@dataclasses.dataclass(frozen=True)
class _Reading:
    """What the network made of one pair."""

    passage: _Passage
    question: Text
    logits: np.ndarray  # (2, context)
    attention: np.ndarray | None  # (context, question)


class Reader(Answerer):
    """Answers with a slice of the passage."""

    dataset = "squad"

    def __init__(self, network: MatchLSTMReader, vectors: WordVectors, config: SquadConfig) -> None:
        self.network = network
        self._vectors, self._config = vectors, config
        self._passage = functools.lru_cache(4)(functools.partial(_read_passage, config.cut_context))
        example = encoding.pair(*[encoding.read_question("?")] * 2)
        signature = {
            name: tf.TensorSpec((None, None, *array.shape[2:]), array.dtype)
            for name, array in encoding.to_inputs([example], vectors, 1).items()
        }
        self._forward = tf.function(network.read, input_signature=[signature], autograph=False)

    def _rank(self, pairs: Sequence[tuple[str, str]], top_k: int) -> list[list[Answer]]:
        return [
            self._answers(reading, context, top_k)
            for chunk in _chunks(pairs)
            for reading, (_, context) in zip(self._read(chunk), chunk, strict=True)
        ]

    def _explain(self, question: str, context: str) -> Explanation:
        (reading,) = self._read([(question, context)], attend=True)
        assert reading.attention is not None
        tokens, length = reading.passage.tokens, reading.logits.shape[1]
        start, end = self._probabilities(reading)
        spans = zip(tokens.starts[:length].tolist(), tokens.ends[:length].tolist(), strict=True)
        return Explanation(
            question_tokens=tuple(reading.question.words),
            context_tokens=tuple(tokens.words[:length]),
            context_spans=tuple(spans),
            attention_labels=tuple(reading.question.words),
            attention=reading.attention.T,
            start=start,
            end=end,
        )

    def _read(self, pairs: Sequence[tuple[str, str]], attend: bool = False) -> list[_Reading]:
        """Runs the network over every window of every pair, in batches of like length."""
        contexts = dict.fromkeys(context for _, context in pairs)
        passages = {context: self._passage(context) for context in contexts}
        readings = []
        for question, context in pairs:
            passage, text = passages[context], encoding.read_question(question)
            length = passage.parts[-1][0].owned.stop
            attention = np.empty((length, len(text.words)), np.float32) if attend else None
            readings.append(_Reading(passage, text, np.empty((2, length), np.float32), attention))

        work = [(reading, *part) for reading in readings for part in reading.passage.parts]
        work.sort(key=lambda one: (_question_length(one[0].question), len(one[2].words)))
        done = 0
        while done < len(work):
            # A few spare rows cost less than more passes would.
            rows = next(rows for rows in _BATCH_ROWS if rows <= 3 * (len(work) - done))
            batch, done = work[done : done + rows], done + rows
            encoded = [encoding.pair(text, reading.question) for reading, _, text in batch]
            encoded += encoded[:1] * (rows - len(batch))
            length = _question_length(batch[-1][0].question)
            logits, attention = self._forward(encoding.to_inputs(encoded, self._vectors, length))
            logits = logits.numpy()
            for row, (reading, window, _) in enumerate(batch):
                reading.logits[:, window.owned] = logits[row, :, window.owned_within]
                if reading.attention is not None:
                    words = len(reading.question.words)
                    reading.attention[window.owned] = attention[row, window.owned_within, :words]
        return readings

    def _probabilities(self, reading: _Reading) -> np.ndarray:
        """Returns (2, context): one softmax over the whole passage, however many windows it has."""
        logits = reading.logits.astype(np.float64)
        total = np.logaddexp.reduce(logits, axis=1, keepdims=True)
        if self._config.no_answer:
            total = np.logaddexp(total, 0)  # No answer takes its share.
        return np.exp(logits - total)

    def _answers(self, reading: _Reading, context: str, top_k: int) -> list[Answer]:
        tokens, (start, end) = reading.passage.tokens, self._probabilities(reading)
        spans = _spans.ranked_spans(start, end, self._config.max_answer_tokens)
        if not self._config.span_search:
            spans = iter([_spans.greedy_span(start, end)])
        answers: dict[str, Answer] = {}
        for first, last, score in spans:
            begin, stop = int(tokens.starts[first]), int(tokens.ends[last])
            text = context[begin:stop]
            answers.setdefault(text, Answer(text, score, begin, stop))
            if len(answers) == top_k:
                break
        return list(answers.values())


def open_run(folder: Path) -> Reader:
    """Opens the reader in a finished run folder."""
    run = runs.read_run(folder)
    network, vectors = run.load_network(MatchLSTMReader), load_vectors(run.folder)
    if vectors.width != network.vector_size:
        raise InputError(
            f"The word vectors in {folder} have width {vectors.width}, but its network takes "
            f"{network.vector_size}."
        )
    return Reader(network, vectors, run.settings(SquadConfig))


def _read_passage(cut: int | None, context: str) -> _Passage:
    tokens = tokenize(context)
    length = len(tokens.words[:cut])
    return _Passage(tokens, [(window, describe(tokens, window.read)) for window in windows(length)])


def _question_length(question: Text) -> int:
    return next(length for length in _QUESTION_LENGTHS if length >= len(question.words))


def _chunks(pairs: Sequence[tuple[str, str]]) -> Iterator[Sequence[tuple[str, str]]]:
    """Splits the pairs, in order, so that memory does not grow with their number."""
    start = characters = 0
    for stop, (question, context) in enumerate(pairs, 1):
        characters += len(question) + len(context)
        if characters >= _CHUNK_CHARACTERS or stop == len(pairs):
            yield pairs[start:stop]
            start, characters = stop, 0
