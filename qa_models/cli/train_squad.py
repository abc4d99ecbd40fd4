"""`qa-models train-squad`."""

import json

from absl import flags

from qa_models import squad
from qa_models.cli import config_flags


def define(values: flags.FlagValues) -> None:
    """Declares the command's flags."""
    config_flags.define(values, squad.PRESETS, squad.DEFAULT_PRESET)


def run(values: flags.FlagValues) -> None:
    """Trains, and prints what `metrics.json` holds."""
    config = config_flags.resolve(values, squad.PRESETS)
    print(json.dumps(squad.train(config, values.run_dir), indent=2))
