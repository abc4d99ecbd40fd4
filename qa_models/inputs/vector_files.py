"""Reading pretrained tables: a Hugging Face model's word pieces, and GloVe or word2vec text."""

import itertools
import logging
import re
import statistics
from pathlib import Path

import numpy as np
import safetensors
import tokenizers

from qa_models.errors import InputError
from qa_models.inputs.text import read_lines
from qa_models.paths import user_path

_logger = logging.getLogger(__name__)

_MODEL_FILES = ("tokenizer.json", "model.safetensors")
_TABLE_NAME = re.compile(r"(^|\.)(word_embeddings|wte|shared|embed_tokens|embedding)\.weight$")
_HUB_SECONDS = 5
_MAX_TEXT_BYTES = 2**33  # The largest GloVe file has 5.6 GB.
_HEADER = re.compile(r"(\d{1,12}) (\d{1,6})")
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")


def read_model(name: str) -> tuple[tokenizers.Tokenizer, np.ndarray]:
    """Returns the tokenizer and the table `(pieces, width)` of a model's folder or hub name."""
    folder = user_path(name)
    tokenizer_path, weights_path = (
        folder / file if folder.is_dir() else _fetch(name, file) for file in _MODEL_FILES
    )
    for path in (tokenizer_path, weights_path):
        if not path.is_file():
            raise InputError(f"The word vectors' folder {name} has no {path.name}.")
    tokenizer = read_tokenizer(tokenizer_path)
    try:
        with safetensors.safe_open(weights_path, "np") as weights:
            key = next(filter(_TABLE_NAME.search, sorted(weights.keys())), None)
            table = None if key is None else weights.get_tensor(key)
    except (safetensors.SafetensorError, TypeError, OSError) as error:
        raise InputError(f"Cannot read {weights_path}: {error}.") from None
    pieces = count_pieces(tokenizer)
    if table is None or table.ndim != 2 or len(table) < pieces:
        raise InputError(f"{weights_path} has no table for its tokenizer's {pieces:,} pieces.")
    return tokenizer, table[:pieces].astype(np.float32, copy=False)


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


def _fetch(name: str, file: str) -> Path:
    """Returns one file of a hub model. A cached one takes no network call."""
    import huggingface_hub as hub  # Slow to import, and a run folder does not need it.

    try:
        cached = hub.try_to_load_from_cache(name, file)
        if isinstance(cached, str):
            return Path(cached)
        # A download retries for minutes when the hub is out of reach. This asks once.
        hub.get_hf_file_metadata(hub.hf_hub_url(name, file), timeout=_HUB_SECONDS)
        _logger.info("Downloading %s of %s.", file, name)
        return Path(hub.hf_hub_download(name, file))
    except Exception as error:  # The hub's own errors, and those of whichever HTTP client it has.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(
            f"The word vectors {name} are not a file or folder here, and the model hub did not "
            f"give them ({reason}). Put that model's {' and '.join(_MODEL_FILES)} in a folder, "
            "and give that folder as --vectors."
        ) from None


def read_word_table(path: Path, width: int | None) -> tuple[list[str], np.ndarray]:
    """Returns the words and the float16 table `(words, width)` of a GloVe or word2vec text file."""
    # Only spaces and tabs separate. Other blank characters occur inside tokens.
    stripped = (line.replace("\t", " ").strip(" \n") for line in read_lines(path, _MAX_TEXT_BYTES))
    lines = ((number, line) for number, line in enumerate(stripped, 1) if line)
    head = list(itertools.islice(lines, 20))
    header = _HEADER.fullmatch(head[0][1]) if head else None
    if header:
        del head[0]
    found = statistics.mode(_trailing_numbers(line) for _, line in head) if head else 0
    found = int(header[2]) if header and head else found
    if not found:
        raise InputError(f"{path} holds no word vectors: lines of a word, then its numbers.")
    if width not in (None, found):
        raise InputError(f"The vectors in {path} have width {found}, but the model takes {width}.")

    words, values = [], bytearray()
    for number, line in itertools.chain(head, lines):
        try:
            word, vector = _parse_vector(line, found)
        except ValueError:
            raise InputError(
                f"{path}, line {number}: expected a word and {found} numbers from -65504 to 65504."
            ) from None
        words.append(word)
        values += vector.tobytes()
    if header and int(header[1]) != len(words):
        raise InputError(f"{path} has {len(words)} words, but its first line says {header[1]}.")
    return words, np.frombuffer(values, np.float16).reshape(len(words), found)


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
