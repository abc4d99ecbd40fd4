"""Reading pretrained tables: a Hugging Face model's word pieces, and GloVe or word2vec text."""

import collections
import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tokenizers

from qa_models.errors import InputError
from qa_models.inputs.text import list_members, read_chunks

_TABLE_NAME = re.compile(r"(^|\.)(word_embeddings|wte|shared|embed_tokens|embedding)\.weight$")
_MAX_TEXT_BYTES = 2**33  # The largest GloVe file has 5.6 GB.
_TEXT_NAME = re.compile(r"\.(txt|vec)$", re.IGNORECASE)
_HEADER = re.compile(r"(\d{1,12}) (\d{1,6})")
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")


def read_tensors(path: Path, wanted: Callable[[str], object]) -> dict[str, np.ndarray]:
    """Returns, in float32, the tensors in a `model.safetensors` whose names are `wanted`."""
    import safetensors  # Needed only until what is made of them is in the cache.

    try:
        with safetensors.safe_open(path, "np") as file:
            names = filter(wanted, sorted(file.keys()))
            return {name: file.get_tensor(name).astype(np.float32, copy=False) for name in names}
    except (safetensors.SafetensorError, TypeError, OSError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from None


def read_piece_table(weights_path: Path, pieces: int) -> np.ndarray:
    """Returns the table `(pieces, width)` in a model's `model.safetensors`."""
    table = next(iter(read_tensors(weights_path, _TABLE_NAME.search).values()), None)
    if table is None or table.ndim != 2 or len(table) < pieces:
        raise InputError(f"{weights_path} has no table for its tokenizer's {pieces:,} pieces.")
    return table[:pieces]


def read_tokenizer(path: Path) -> tokenizers.Tokenizer:
    """Opens a `tokenizer.json`, set to give a word's pieces and nothing else."""
    try:
        tokenizer = tokenizers.Tokenizer.from_file(str(path))
    except Exception as error:  # The library raises nothing narrower.
        raise InputError(f"Cannot read {path}: {error}.") from None
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def count_pieces(tokenizer: tokenizers.Tokenizer) -> int:
    """Returns how many rows a table needs for this tokenizer."""
    return max(tokenizer.get_vocab().values(), default=0) + 1


class _Text(NamedTuple):
    """A text file of vectors, opened. `words` is their number, if a header states it."""

    width: int
    words: int | None
    lines: Iterator[tuple[int, str]]


def read_word_table(path: Path, width: int | None) -> tuple[list[str], np.ndarray]:
    """Returns the words and the float16 table `(words, width)` of a GloVe or word2vec text file.

    It may be packed in a `.gz`, or in a `.zip` beside tables of other widths.
    """
    member = _choose_member(path, width) if path.suffix.lower() == ".zip" else None
    found, count, lines = _open_text(path, member)
    if not found:
        raise InputError(f"{path} holds no word vectors: lines of a word, then its numbers.")
    if width not in (None, found):
        raise InputError(f"The vectors in {path} have width {found}, but the model takes {width}.")

    words, values = [], bytearray()
    for number, line in lines:
        try:
            word, vector = _parse_vector(line, found)
        except ValueError:
            raise InputError(
                f"{path}, line {number}: expected a word and {found} numbers from -65504 to 65504."
            ) from None
        words.append(word)
        values += vector.tobytes()
    if count not in (None, len(words)):
        raise InputError(
            f"{path} has {len(words)} words, but its first line says {count}. Download it again, "
            f'or if you shortened it yourself, change that line to "{len(words)} {found}".'
        )
    return words, np.frombuffer(values, np.float16).reshape(len(words), found)


def _lines(path: Path, member: str | None) -> Iterator[str]:
    """A table may be too large to hold as text, so it is decoded in parts, as UTF-8 alone."""
    try:
        for chunk in read_chunks(path, _MAX_TEXT_BYTES, member):
            yield from (line.decode("utf-8-sig") for line in chunk.splitlines())
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text.") from None


def _open_text(path: Path, member: str | None) -> _Text:
    # Only spaces and tabs separate. Other blank characters occur inside tokens.
    read = _lines(path, member)
    stripped = (line.replace("\t", " ").strip(" \n") for line in read)
    lines = ((number, line) for number, line in enumerate(stripped, 1) if line)
    head = list(itertools.islice(lines, 20))
    if len(head) > 1 and (header := _HEADER.fullmatch(head[0][1])):
        return _Text(int(header[2]), int(header[1]), itertools.chain(head[1:], lines))
    widths = collections.Counter(
        _trailing_numbers(line) for _, line in head if not _HEADER.fullmatch(line)
    )
    return _Text(max(widths, key=widths.__getitem__, default=0), None, itertools.chain(head, lines))


def _choose_member(path: Path, width: int | None) -> str | None:
    """Returns the one table of this width in a `.zip`, which may also hold a README."""
    members = list_members(path)
    if len(members) < 2:
        return None
    widths = {name: _open_text(path, name).width for name in members if _TEXT_NAME.search(name)}
    fitting = [name for name, own in widths.items() if own and width in (None, own)]
    if len(fitting) != 1:
        tables = ", ".join(f"{name} (width {own})" for name, own in widths.items() if own)
        raise InputError(
            f"{path} holds these tables: {tables or 'none'}. Choose one with --vector_size, or "
            "unpack it and name it."
        )
    return fitting[0]


def _trailing_numbers(line: str) -> int:
    fields = [field for field in line.split(" ") if field]
    return sum(1 for _ in itertools.takewhile(_NUMBER.fullmatch, reversed(fields[1:])))


def _parse_vector(line: str, width: int) -> tuple[str, np.ndarray]:
    fields = list(filter(None, line.split(" ")))
    with np.errstate(over="ignore"):  # The check below refuses the infinity.
        word, vector = fields[:-width], np.array(fields[-width:], np.float32)
    # "route 66" may be a token, but "route 0.66" begins a line with one number too many.
    surplus = len(word) > 1 and "." in word[-1] and _NUMBER.fullmatch(word[-1])
    if not word or surplus or not np.abs(vector).max() <= np.finfo(np.float16).max:
        raise ValueError(line)
    return " ".join(word), vector.astype(np.float16)
