"""`qa-models score`."""

import json

from absl.flags import FlagValues

from qa_models.cli import flags
from qa_models.inputs.report import count_unread
from qa_models.inputs.rows import Needs
from qa_models.squad.data import files, metrics


def define(values: FlagValues) -> None:
    """Declares the command's flags."""
    flags.add(values, "gold", str, None, "A file of questions with their right answers.")
    help = "A file with a JSON object from id to answer, or a table that predict wrote."
    flags.add(values, "predictions", str, None, help)


def run(values: FlagValues) -> None:
    """Prints exact match and F1 in percent, and how many questions they cover."""
    gold, predicted = flags.required(values, "gold"), flags.required(values, "predictions")
    file = files.read_file(gold, Needs(answers=True))
    predictions = files.read_predictions(predicted, [entry.id for entry in file.entries])
    scores = count_unread(metrics.score(file.examples, predictions), file)
    counts = {"questions": len(file.entries), "unread": file.unread}
    parts = {part.label: part.as_json() for part in metrics.score_parts(file.examples, predictions)}
    print(json.dumps(scores | counts | parts))
