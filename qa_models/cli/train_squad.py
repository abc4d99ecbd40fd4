"""`qa-models train-squad`."""

from absl import flags

from qa_models import squad
from qa_models.cli import config_flags, run_summary


def define(values: flags.FlagValues) -> None:
    """Declares the command's flags."""
    config_flags.define(values, squad.PRESETS, squad.DEFAULT_PRESET)


def describe(values: flags.FlagValues) -> str:
    """Returns the flags' help."""
    return config_flags.describe_groups(values, squad.PRESETS)


def run(values: flags.FlagValues) -> None:
    """Trains, and prints the results."""
    config = config_flags.resolve(values, squad.PRESETS)
    run_summary.show(squad.train(config, values.run_dir))
