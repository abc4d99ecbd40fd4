"""A run's stories: the user's own, the real ones or generated ones."""

import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qa_models.babi.config import BabiConfig
from qa_models.babi.data import archive, generator
from qa_models.babi.data.files import read_examples, read_stories
from qa_models.babi.text import tokens
from qa_models.errors import InputError
from qa_models.inputs.download import Download
from qa_models.inputs.examples import Example
from qa_models.inputs.rows import name_rows
from qa_models.inputs.sources import load_source, split_validation

_logger = logging.getLogger(__name__)

_SAMPLE_QUESTIONS = {"en": 1_000, "en-10k": 10_000}
_OWN_TASK = 0

Split = dict[int, list[Example]]  # By task.


@dataclasses.dataclass(frozen=True)
class StorySplits:
    """A run's questions. `splits` has "train", and "validation" and "test" where there are any."""

    source: str
    splits: dict[str, Split]

    def examples(self, split: str) -> list[Example]:
        """Returns a split's examples, task after task."""
        return [example for task in self.splits[split].values() for example in task]


def load_data(config: BabiConfig) -> StorySplits:
    """Reads the files or the source that `config` names, and splits off validation by story."""
    own = {
        split: {_OWN_TASK: _read_own(path)}
        for split, path in (("train", config.train_file), ("test", config.test_file))
        if path is not None and split in _wanted(config)
    }
    source, splits = ("files", {}) if "train" in own else _load_tasks(config)
    splits |= own
    if "validation" not in splits:
        splits |= _held_out(splits["train"], config.validation_share)
    order = ("train", "validation", "test")
    return StorySplits(source, {name: splits[name] for name in order if splits.get(name)})


def _held_out(tasks: Split, share: float) -> dict[str, Split]:
    train, validation = {}, {}
    for task, examples in tasks.items():
        train[task], held_out = split_validation(examples, share)
        if held_out:
            validation[task] = held_out
    if share and not validation:
        _logger.warning("Too few stories to hold any out for validation: training on them all.")
    return {"train": train, "validation": validation}


def _read_own(path: str) -> list[Example]:
    """Reads a user's file. A table's context may hold only numbered questions, and no story."""
    usable, names = [], []
    for example in read_examples(path, need_answers=True):
        if tokens.sentence_spans(example.context):
            usable.append(example)
        else:
            names.append(f"id {example.id!r:.80}")
    if names:
        note = f"{path}: Left out, as the context has no statement: {name_rows(names)}."
        if not usable:
            raise InputError(note)
        _logger.warning("%s", note)
    return usable


def _wanted(config: BabiConfig) -> tuple[str, ...]:
    needed = {"train": True, "validation": config.validation_share, "test": config.score_test}
    return tuple(split for split in archive.splits(config.variant) if needed[split])


def _load_tasks(config: BabiConfig) -> tuple[str, dict[str, Split]]:
    def builder(tfds_dir: Path, files: Sequence[Path]) -> Any:
        from qa_models.babi.data.builder import Babi  # TFDS takes seconds to import.

        return Babi(config.variant, tfds_dir, files)

    return load_source(
        config.source,
        config.data_dir,
        name="bAbI",
        folder="babi",
        downloads=[Download(archive.URL, archive.BYTES, archive.SHA256)],
        layout=f"the archive's {archive.ROOT} folder",
        files=lambda folder: _from_files(folder, config),
        builder=builder,
        tfds=lambda prepared: {
            split: {task: prepared.read(task, split) for task in config.tasks}
            for split in _wanted(config)
        },
        sample=lambda: _from_generator(config),
    )


def _from_files(folder: Path, config: BabiConfig) -> dict[str, Split]:
    paths = {
        split: {
            task: archive.task_file(folder, config.variant, task, split) for task in config.tasks
        }
        for split in _wanted(config)
    }
    if missing := [path for own in paths.values() for path in own.values() if not path.is_file()]:
        others = f" (and {len(missing) - 1} more)" if len(missing) > 1 else ""
        raise InputError(
            f"{missing[0]} is missing{others}. Unpack {archive.URL} into {folder}, or choose "
            "another --task or --variant."
        )
    return {
        split: {task: read_stories(path) for task, path in own.items()}
        for split, own in paths.items()
    }


def _from_generator(config: BabiConfig) -> dict[str, Split]:
    tasks = generator.TASKS if config.task == "all" else config.tasks
    covered = f"The generated sample has tasks 1 to {generator.TASKS[-1]}, in English"
    if config.variant not in _SAMPLE_QUESTIONS or not set(tasks) <= set(generator.TASKS):
        raise InputError(
            f"{covered}: --task={config.task} --variant={config.variant} needs the real data."
        )
    if tasks != config.tasks:
        _logger.warning("%s, so --task=all means those.", covered)
    sizes = {"train": _SAMPLE_QUESTIONS[config.variant], "test": 1_000}
    return {
        split: {task: generator.generate(task, split, sizes[split]) for task in tasks}
        for split in _wanted(config)
    }
