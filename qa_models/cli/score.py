"""`qa-models score`."""

import json

from absl import flags

from qa_models.cli import flags as _flags
from qa_models.squad import files, metrics


def define(values: flags.FlagValues) -> None:
    """Declares the command's flags."""
    _flags.add(values, "gold", str, None, "A file of questions with their right answers.")
    _flags.add(values, "predictions", str, None, "A file with a JSON object from id to answer.")


def run(values: flags.FlagValues) -> None:
    """Prints exact match and F1, in percent."""
    gold, predictions = _flags.required(values, "gold"), _flags.required(values, "predictions")
    examples = files.read_examples(gold, need_answers=True)
    print(json.dumps(metrics.score(examples, files.read_predictions(predictions, examples))))
