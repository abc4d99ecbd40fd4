"""`qa-models train-babi`."""

from absl import flags

from qa_models import babi
from qa_models.cli import config_flags, run_summary


def define(values: flags.FlagValues) -> None:
    """Declares the command's flags."""
    config_flags.define(values, babi.PRESETS, babi.DEFAULT_PRESET)


def describe(values: flags.FlagValues) -> str:
    """Returns the flags' help."""
    return config_flags.describe_groups(values, babi.PRESETS)


def run(values: flags.FlagValues) -> None:
    """Trains, and prints the results."""
    config = config_flags.resolve(values, babi.PRESETS)
    run_summary.show(babi.train(config, values.run_dir))
