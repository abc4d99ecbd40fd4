"""Text to sentences, words and ids, and back. Importing this does not import TensorFlow."""

from __future__ import annotations

import collections
import dataclasses
import functools
import json
import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

import regex

from qa_models import shallow_json
from qa_models.errors import InputError

# Padding and unknown words take no row of the embeddings and no class of the softmax.
PAD, UNKNOWN, BOS, EOS = -1, -2, 0, 1
MARKERS = ("<bos>", "<eos>")
_FILE = "vocabulary.json"
_STEM_LETTERS = 5

_TOKEN = regex.compile(r"\w+|[^\w\s]")  # Unlike `re`, it keeps combining marks in their word.
_WORD = regex.compile(r"\w")
_STOP = r"""[.?!]++["'\u201d\u2019)]*+(?!\d)"""
_SENTENCE_END = re.compile(rf"(?<![.?!]){_STOP}|[\r\n]|\Z")
_WRAP = re.compile(r"(?:\r\n?|\n)(?=[ \t]*[a-z])")
_NUMBER = re.compile(r"(?:^|(?<=[.?!][ \t]))[ \t]*+(\d{1,9})[.):]?(?=[ \t])", re.MULTILINE)
_STOP_WITHIN_LINE = re.compile(r"\.[ \t]+\w")
# What follows a question on its line is its answer if it is tabbed, or one word and line numbers.
_TABBED, _ONE_WORD = r"\t[^.?\r\n]*+", r"(?<= )\w[\w,]*+[ \d]*+\.? *+"
_ANSWER = re.compile(rf"(?<=\?) *+(?:{_TABBED}|{_ONE_WORD})(?:(?=[\r\n]|\Z)|(?<=\. ))")
_NUMBERED_ANSWER = re.compile(r"(?<=\?)[^.?\n]*+$", re.MULTILINE)

Extent = tuple[int, int]


def tokenize(text: str) -> list[str]:
    """Returns the words and the marks of punctuation."""
    return [unicodedata.normalize("NFC", token) for token in _TOKEN.findall(text)]


def spell(tokens: Sequence[str]) -> str:
    """Joins words with spaces and commas without, as the files spell answers."""
    return re.sub(" ?, ?", ",", " ".join(tokens))


def stem(word: str) -> str:
    """Returns what a word shares with its other cases and endings, in any language."""
    return " ".join(part[:_STEM_LETTERS] for part in word.casefold().split(" "))


def join_phrases(words: Iterable[str], phrases: Container[str]) -> list[str]:
    """Makes one token of any two words that are, in lower case, among the phrases."""
    joined: list[str] = []
    for word in words:
        if joined and (phrase := f"{joined[-1]} {word}").casefold() in phrases:
            joined[-1] = phrase
        else:
            joined.append(word)
    return joined


def sentence_tokens(text: str, stop: str = ".") -> list[str]:
    """Returns a sentence's tokens, with the closing mark that its writer may have left off."""
    tokens = tokenize(text)
    return [*tokens, stop] if _WORD.match(tokens[-1]) else tokens


def token_spans(context: str, sentence: Extent) -> list[Extent]:
    """Returns where each of `sentence_tokens` stands. An added full stop has an empty span."""
    start, end = sentence
    spans = [match.span() for match in _TOKEN.finditer(context, start, end)]
    return [*spans, (end, end)] if _WORD.match(context[end - 1]) else spans


def sentence_spans(context: str) -> list[Extent]:
    """Returns where a story's statements stand. A full stop or a line's end closes one.

    Questions within the story are passed over, with their answers. So are its line numbers.
    """
    text = context
    if _is_numbered(text):
        text = _NUMBERED_ANSWER.sub(_blank, _NUMBER.sub(_blank, text))
    else:
        text = _unwrapped(_ANSWER.sub(_blank, text))
    spans, start = [], 0
    for match in _SENTENCE_END.finditer(text):
        piece = text[start : match.end()].lstrip()
        if piece and not piece.rstrip().rstrip("!").endswith("?"):
            start = match.end() - len(piece)
            spans.append((start, start + len(piece.rstrip())))
        start = match.end()
    return spans


def _unwrapped(text: str) -> str:
    """Joins each line that starts in lower case to the one before, if the story is prose.

    Prose closes its last statement, and opens with a capital or has sentences that share a line.
    Any other story has a statement on each line, however that is written.
    """
    told, stop, rest = text.rpartition(".")
    closed = not rest.strip() or rest.rstrip().endswith("?")
    if closed and (not told.lstrip()[:1].islower() or _STOP_WITHIN_LINE.search(told)):
        return _WRAP.sub(_blank, told) + stop + rest
    return text


def _is_numbered(text: str) -> bool:
    """Tells `1 Mary left.` from `3 cats left.`: line numbers start at 1, or rise."""
    if not _NUMBER.match(text.lstrip()):
        return False
    if not all(_NUMBER.match(line) for line in text.splitlines() if line.strip()):
        return False
    first, *others = map(int, _NUMBER.findall(text))
    return first == 1 or (bool(others) and others[0] > first)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    """The tokens that a model reads and writes.

    Attributes:
        words: The two markers, then the tokens. A token's place is its id. One with a space in it
            is a phrase, which is read in place of its two words.
        longest_answer: How many tokens the longest training answer has.
        spellings: The training answers that `spell` would misspell, as in `3 . 5` for `3.5`.
        names: The stems that training hid. A word that the model never saw can take their place in
            an answer.
        subjects: The stems of the names that no training question used unless its story did.
    """

    words: tuple[str, ...] = MARKERS
    longest_answer: int = 1
    spellings: dict[str, str] = dataclasses.field(default_factory=dict)
    names: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.words)

    def extended(self, words: Iterable[str], answers: Iterable[str]) -> Vocabulary:
        """Returns this vocabulary with the new words at its end, so that no id changes."""
        written = {answer: tokenize(answer) for answer in sorted(answers)}
        new = sorted(set(words).union(*written.values()) - set(self.words))
        longest = max([self.longest_answer, *map(len, written.values())])
        spellings = {spell(own): text for text, own in written.items() if spell(own) != text}
        return dataclasses.replace(
            self,
            words=(*self.words, *new),
            longest_answer=longest,
            spellings=self.spellings | spellings,
        )

    def join_phrases(self, words: Iterable[str]) -> list[str]:
        """Returns a sentence's tokens, with the two words of each of its phrases made one."""
        return join_phrases(words, self._caseless)

    def write(self, words: Sequence[str]) -> str:
        """Returns an answer's text, spaced as in training."""
        text = spell(words)
        return self.spellings.get(text, text)

    def id(self, word: str) -> int:
        """Returns a word's id, else that of its spelling in another case, else `UNKNOWN`."""
        exact = self._exact.get(word)
        return self._caseless.get(word.casefold(), UNKNOWN) if exact is None else exact

    @property
    def listed(self) -> tuple[str, ...]:
        """The words, without markers and punctuation, in alphabetical order."""
        return tuple(sorted(filter(_WORD.match, self.words), key=str.casefold))

    @functools.cached_property
    def stem_ids(self) -> dict[str, int]:
        """The id of each of the words' stems."""
        return {text: index for index, text in enumerate(dict.fromkeys(map(stem, self.words)))}

    @property
    def stems(self) -> list[int]:
        """The id of each word's stem."""
        return [self.stem_ids[stem(word)] for word in self.words]

    @functools.cached_property
    def _exact(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @functools.cached_property
    def _caseless(self) -> dict[str, int]:
        spellings = collections.defaultdict(list)
        for word in self.words:
            spellings[word.casefold()].append(word)
        # Of `The` and `the`, the second stands for `THE`.
        return {key: self._exact[max(words)] for key, words in spellings.items()}

    def save(self, folder: Path) -> None:
        """Writes the vocabulary into a run folder."""
        content = json.dumps(dataclasses.asdict(self), indent=1)
        (folder / _FILE).write_text(content, encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Vocabulary:
        """Reads a run folder's vocabulary."""
        try:
            content = shallow_json.loads((folder / _FILE).read_text(encoding="utf-8"))
            words, longest = tuple(content["words"]), int(content["longest_answer"])
            names, subjects = (tuple(content.get(key, ())) for key in ("names", "subjects"))
            return cls(words, longest, dict(content["spellings"]), names, subjects)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{folder} is half-written: {_FILE} is missing or damaged.") from error
