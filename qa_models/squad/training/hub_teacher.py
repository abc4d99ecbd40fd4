"""A Hugging Face question-answering model as a teacher. Only asking it needs PyTorch."""

import hashlib
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import tokenizers

from qa_models.answerer import Pair
from qa_models.errors import InputError, root_cause
from qa_models.inputs.hub import hub_file
from qa_models.paths import user_path
from qa_models.squad.text.tokens import Tokens, tokenize

# What such models are tuned on, in word pieces.
_WINDOW = 384
_QUESTION = 64
_STRIDE = 128
_BATCH = 16


class Loaded(NamedTuple):
    """A model that is ready to be asked.

    Attributes:
        tokenizer: Its tokenizer, which does not pad.
        forward: Gives logits for some windows: `(batch, 2, pieces)`, padded on the right.
    """

    tokenizer: tokenizers.Tokenizer
    forward: Callable[[list[tokenizers.Encoding]], np.ndarray]


class HubTeacher:
    """Reads each passage in overlapping windows, and moves its pieces' logits onto our tokens."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._loaded: Loaded | None = None
        if b"ForQuestionAnswering" not in hub_file(name, "config.json").read_bytes():
            raise InputError(
                f"--teacher={name} is not a model that points at answers: its config.json names "
                "no architecture ForQuestionAnswering. Try deepset/roberta-base-squad2."
            )
        with hub_file(name, "model.safetensors").open("rb") as weights:
            self.fingerprint = hashlib.file_digest(weights, "sha256").hexdigest()

    def logits(self, pairs: Sequence[Pair]) -> Iterator[np.ndarray]:
        tokenizer, forward = self._loaded = self._loaded or load(self._name)
        each = [_windows(tokenizer, *pair) for pair in pairs]
        windows = [window for own in each for window in own]
        order = sorted(range(len(windows)), key=lambda index: len(windows[index]))
        found: dict[int, np.ndarray] = {}
        for first in range(0, len(order), _BATCH):
            batch = order[first : first + _BATCH]
            found.update(zip(batch, forward([windows[index] for index in batch]), strict=True))
        outputs = map(found.pop, range(len(windows)))
        for (_, context), own in zip(pairs, each, strict=True):
            yield _on_tokens(tokenize(context), [(window, next(outputs)) for window in own])

    def close(self) -> None:
        self._loaded = None
        if torch := sys.modules.get("torch"):
            torch.cuda.empty_cache()  # It would keep that memory from TensorFlow.


def _windows(tokenizer: tokenizers.Tokenizer, question: str, context: str) -> list[Any]:
    """Returns the model's inputs for a pair. A lone surrogate, which it would refuse, is a "?"."""
    question, context = (text.encode(errors="replace").decode() for text in (question, context))
    tokenizer.no_truncation()
    if beyond := tokenizer.encode(question, add_special_tokens=False).offsets[_QUESTION:]:
        question = question[: beyond[0][0]]
    tokenizer.enable_truncation(_WINDOW, stride=_STRIDE, strategy="only_second")
    first = tokenizer.encode(question, context)
    return [first, *first.overflowing]


def _on_tokens(tokens: Tokens, windows: Sequence[tuple[Any, np.ndarray]]) -> np.ndarray:
    """Returns our tokens' logits, each from the window that has the most text on both its sides.

    A token gets the chance of every piece that starts in it, or that ends in it. The model says
    that there is no answer by pointing at its first piece, so that logit is taken from the others.
    """
    places = np.arange(len(tokens.words))
    best, margins = np.full((2, len(places)), -np.inf), np.full(len(places), -1)
    for window, logits in windows:
        inside = np.flatnonzero([sequence == 1 for sequence in window.sequence_ids])
        if not inside.size:
            continue
        starts, ends = np.array(window.offsets)[inside].T
        first = tokens.ends.searchsorted(starts, "right").clip(max=places[-1])
        last = (tokens.starts.searchsorted(ends) - 1).clip(min=0)
        own = np.full_like(best, -np.inf)
        for end, owners in enumerate((first, last)):
            np.logaddexp.at(own[end], owners, logits[end, inside] - logits[end, 0])
        margin = np.minimum(places - first[0], last[-1] - places)
        best, margins = np.where(margin > margins, own, best), np.maximum(margin, margins)
    return best


def load(name: str) -> Loaded:
    """Loads a model with PyTorch, on a GPU if there is one."""
    try:
        import torch
        import transformers
    except ImportError as error:
        raise InputError(
            f"--teacher={name} needs PyTorch and Transformers ({root_cause(error)}). Run "
            "`pip install '.[teacher]'` in the project's folder."
        ) from None

    device = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        folder = user_path(name)
        texts: Any = transformers.AutoTokenizer.from_pretrained(folder if folder.is_dir() else name)
        model = transformers.AutoModelForQuestionAnswering.from_pretrained(
            hub_file(name, "model.safetensors").parent, dtype=torch.float32
        ).to(device)
        tokenizer = tokenizers.Tokenizer.from_str(texts.backend_tokenizer.to_str())
    except Exception as error:  # Those of the hub, of its HTTP client and of each kind of model.
        raise InputError(f"Cannot load --teacher={name}: {root_cause(error)}") from None
    tokenizer.no_padding()

    def forward(windows: list[tokenizers.Encoding]) -> np.ndarray:
        for window in windows:
            window.pad(max(map(len, windows)), pad_id=texts.pad_token_id)
        fields = {"input_ids": "ids", "attention_mask": "attention_mask"}
        if "token_type_ids" in texts.model_input_names:
            fields["token_type_ids"] = "type_ids"
        inputs = {
            key: torch.tensor([getattr(window, field) for window in windows], device=device)
            for key, field in fields.items()
        }
        with torch.inference_mode():
            outputs = model(**inputs)
        return torch.stack([outputs.start_logits, outputs.end_logits], dim=1).cpu().numpy()

    return Loaded(tokenizer, forward)
