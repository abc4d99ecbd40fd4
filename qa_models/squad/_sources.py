"""The reader's training, validation and dev questions."""

import dataclasses
import logging
from typing import Any

from qa_models._errors import InputError
from qa_models.inputs._examples import Example
from qa_models.inputs._rows import name_rows
from qa_models.inputs._sources import data_folder, split_validation, stable_hash
from qa_models.squad._files import read_examples

_logger = logging.getLogger(__name__)

_VALIDATION_SHARE = 0.02


@dataclasses.dataclass(frozen=True)
class Data:
    """A run's questions. Every answer in `train` has its start. The other two may be empty."""

    source: str
    train: list[Example]
    validation: list[Example]
    dev: list[Example]


def load_data(config: Any) -> Data:
    """Reads the files or the source that `config` names, and splits off validation."""
    folder = data_folder(config.data_dir) / "squad"
    train = read_examples(config.train_file or folder / "train-v1.1.json", need_answers=True)
    dev_file = config.dev_file or (None if config.train_file else folder / "dev-v1.1.json")
    dev = read_examples(dev_file, need_answers=True) if dev_file else []
    train, validation = _split(_trainable(train))
    return Data("files", train[: config.max_train_examples], validation, dev)


def _trainable(examples: list[Example]) -> list[Example]:
    """Keeps the answers that stand in their passage, as the reader can only point."""
    kept, left_out = [], []
    for example in examples:
        located = tuple(answer for answer in example.answers if answer.start is not None)
        if not located:
            left_out.append(f"id {example.id!r:.80}")
        elif len(located) < len(example.answers):
            kept.append(dataclasses.replace(example, answers=located))
        else:
            kept.append(example)
    if left_out:
        note = f"Left out of training, as the answer is not in the context: {name_rows(left_out)}."
        if not kept:
            raise InputError(f"The training file has no question that can be used. {note}")
        _logger.warning(note)
    return kept


def _split(examples: list[Example]) -> tuple[list[Example], list[Example]]:
    """Holds out whole articles, or whole passages where one article would be over the share."""
    if len({example.group for example in examples}) * _VALIDATION_SHARE < 1:
        examples = [dataclasses.replace(example, group="") for example in examples]
    # One order for every copy of the data, in which the first few hundred span many articles.
    rank = {context: stable_hash(context) for context in {example.context for example in examples}}
    ordered = sorted(examples, key=lambda e: (rank[e.context], e.question, e.answers[0].start))
    return split_validation(ordered, _VALIDATION_SHARE)
