"""The reader's training, validation and dev questions."""

import dataclasses
import functools
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qa_models.errors import InputError
from qa_models.inputs.cells import reference
from qa_models.inputs.download import Download
from qa_models.inputs.examples import Example
from qa_models.inputs.rows import Needs, Row, collect
from qa_models.inputs.sources import load_source, split_validation, stable_hash
from qa_models.squad.config import SquadConfig
from qa_models.squad.data.files import align_answers, read_examples, read_file
from qa_models.squad.data.generator import generate

_logger = logging.getLogger(__name__)

_URL = "https://rajpurkar.github.io/SQuAD-explorer/dataset"
_DOWNLOADS = {
    "1.1": (
        Download(
            f"{_URL}/train-v1.1.json",
            30_288_272,
            "3527663986b8295af4f7fcdff1ba1ff3f72d07d61a20f487cb238a6ef92fd955",
        ),
        Download(
            f"{_URL}/dev-v1.1.json",
            4_854_279,
            "95aa6a52d5d6a735563366753ca50492a658031da74f301ac5238b03966972c9",
        ),
    ),
    "2.0": (
        Download(
            f"{_URL}/train-v2.0.json",
            42_123_633,
            "68dcfbb971bd3e96d5b46c7177b16c1a4e7d4bdef19fb204502738552dede002",
        ),
        Download(
            f"{_URL}/dev-v2.0.json",
            4_370_528,
            "80a5225e94905956a6446d296ca1093975c4d3b3260f1d6c8f68bc2ab77182d8",
        ),
    ),
}
_VALIDATION_SHARE = 0.02


@dataclasses.dataclass(frozen=True)
class Data:
    """A run's questions. Every answer in `train` and `validation` has its start.

    Any part may hold unanswerable questions. `validation` is empty for a tiny file, and `dev`
    for a training file with no dev file. With a teacher, the extra questions may have neither an
    answer nor the mark that there is none.
    """

    source: str
    train: list[Example]
    validation: list[Example]
    dev: list[Example]
    extra: int = 0  # How many of `train`, at its end, are from `extra_file`.


def load_data(config: SquadConfig) -> Data:
    """Reads the files or else the source that `config` names, and splits off validation."""
    own_dev = [] if config.dev_file is None else read_examples(config.dev_file, need_answers=True)
    if config.train_file is not None:
        source, train, dev = "files", read_examples(config.train_file, need_answers=True), own_dev
    else:
        downloads = _DOWNLOADS[config.variant]
        train_file, dev_file = (download.name for download in downloads)
        source, (train, dev) = load_source(
            config.source,
            config.data_dir,
            name="SQuAD",
            folder="squad",
            downloads=downloads,
            layout=f"{train_file} and {dev_file}",
            files=lambda folder: (
                _read_part(folder / train_file),
                own_dev or _read_part(folder / dev_file),
            ),
            builder=functools.partial(_builder, config.variant),
            tfds=lambda builder: (
                _read_split(builder, "train"),
                _read_split(builder, "validation"),
            ),
            sample=lambda: generate(unanswerable=config.variant == "2.0"),
        )
    train, validation = _split(_trainable(train))
    train = train[: config.max_train_examples]
    extra = []
    if config.extra_file:
        needs = Needs(answers=True, unlabelled=bool(config.teacher))
        extra = _trainable(read_file(config.extra_file, needs).examples, needs.unlabelled)
    return Data(source, train + extra, validation, own_dev or dev, len(extra))


def _read_part(path: Path) -> list[Example]:
    if not path.exists():
        raise InputError(
            f"{path} is missing. Put it there, or remove {path.parent} to have SQuAD downloaded."
        )
    return read_examples(path, need_answers=True)


def _builder(variant: str, tfds_folder: Path, files: Sequence[Path]) -> Any:
    from qa_models.squad.data.builder import Squad  # TFDS is slow to import.

    return Squad(variant, tfds_folder, files)


def _read_split(builder: Any, split: str) -> list[Example]:
    rows = (
        Row(
            place=f"record {number}",
            id=record["id"].decode(),
            question=record["question"].decode(),
            context=record["context"].decode(),
            answers=tuple(
                reference(text.decode(), str(start))
                for text, start in zip(
                    record["answers"]["text"], record["answers"]["answer_start"], strict=True
                )
            ),
            group=record["title"].decode(),
            unanswerable=bool(record.get("is_impossible")),
        )
        for number, record in enumerate(builder.as_dataset(split=split).as_numpy_iterator(), 1)
    )
    name = f"SQuAD's {split} split"
    examples = align_answers(name, collect(name, rows, Needs(answers=True)).examples)
    # TFDS shuffles. Answering is quickest with a passage's questions together.
    return sorted(examples, key=lambda example: (example.context, example.id))


def _trainable(examples: list[Example], taught: bool = False) -> list[Example]:
    """Keeps the answers that stand in their passage, as the reader can only point."""
    kept = []
    for example in examples:
        located = tuple(answer for answer in example.answers if answer.start is not None)
        if located == example.answers:
            kept.append(example)
        elif located:
            kept.append(dataclasses.replace(example, answers=located))
    if not (taught or any(example.answers for example in kept)):
        raise InputError("No answer in the training file is in its context. Nothing can be learnt.")
    if len(kept) < len(examples):
        _logger.warning(
            "Left out of training, as the answer is not in the context: %d of %d questions.",
            len(examples) - len(kept),
            len(examples),
        )
    return kept


def _split(examples: list[Example]) -> tuple[list[Example], list[Example]]:
    """Holds out whole articles, or whole passages where one article would be over the share."""
    if len({example.group for example in examples}) * _VALIDATION_SHARE < 1:
        examples = [dataclasses.replace(example, group="") for example in examples]
    # One order for every copy of the data, in which the first few hundred span many articles.
    rank = {context: stable_hash(context) for context in {example.context for example in examples}}
    ordered = sorted(examples, key=lambda e: (rank[e.context], e.question, _first_start(e)))
    return split_validation(ordered, _VALIDATION_SHARE)


def _first_start(example: Example) -> int:
    return (example.answers[0].start or 0) if example.answers else -1
