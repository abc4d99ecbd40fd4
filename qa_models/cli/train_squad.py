"""`qa-models train-squad`."""

import dataclasses
import tempfile
from pathlib import Path

from absl.flags import FlagValues

from qa_models import squad
from qa_models.cli import config_flags, documents, run_summary
from qa_models.documents import training_examples
from qa_models.errors import InputError
from qa_models.inputs.rows import Needs
from qa_models.squad.data.files import read_file


def define(values: FlagValues) -> None:
    """Declares the command's flags."""
    config_flags.define(values, squad.PRESETS, squad.DEFAULT_PRESET)
    documents.define(values, "A folder in which to find the passages for your files' questions.")


def describe(values: FlagValues) -> str:
    """Returns the flags' help."""
    return config_flags.describe_groups(values, squad.PRESETS, documents=documents.FLAGS)


def run(values: FlagValues) -> None:
    """Trains, and prints the results."""
    config = config_flags.resolve(values, squad.PRESETS)
    with tempfile.TemporaryDirectory() as scratch:
        if values.documents is not None:
            config = _with_passages(config, values, Path(scratch))
        run_summary.show(squad.train(config, values.run_dir))


def _with_passages(
    config: squad.SquadConfig, values: FlagValues, scratch: Path
) -> squad.SquadConfig:
    """Returns the config with files in which each question has its passages from the documents."""
    if not config.train_file:
        raise InputError("--documents needs --train_file, with questions and their answers.")
    given = {name: file for name in ("train_file", "dev_file") if (file := getattr(config, name))}
    asked = {name: read_file(file, Needs(True, context=False)) for name, file in given.items()}
    vectors = config.vectors if config.init_from else None
    collection = documents.index(values, None, vectors, *given.values())
    for name, file in asked.items():
        found = training_examples.find(collection, file.examples)
        training_examples.write(found, path := scratch / f"{name}.jsonl")
        config = dataclasses.replace(config, **{name: str(path)})  # type: ignore[arg-type]
    return config
