"""`qa-models train-babi`."""

import json

from absl import flags

from qa_models import babi
from qa_models.cli import config_flags


def define(values: flags.FlagValues) -> None:
    """Declares the command's flags."""
    config_flags.define(values, babi.PRESETS, babi.DEFAULT_PRESET)


def run(values: flags.FlagValues) -> None:
    """Trains, and prints what `metrics.json` holds."""
    config = config_flags.resolve(values, babi.PRESETS)
    print(json.dumps(babi.train(config, values.run_dir), indent=2))
