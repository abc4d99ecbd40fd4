"""`qa-models predict`."""

import json
import logging

from absl import flags

from qa_models.cli import flags as _flags
from qa_models.cli import output, questions

_logger = logging.getLogger(__name__)


def define(values: flags.FlagValues) -> None:
    """Declares the command's flags."""
    questions.define(values)
    help = "The file for a JSON object from id to answer. Else standard output."
    _flags.add(values, "output", str, None, help)
    _flags.add_min_score(values)


def run(values: flags.FlagValues) -> None:
    """Writes each question's answer, in the form that SQuAD's official scorer reads."""
    examples = questions.read(values, need_answers=False)
    if values.output:
        output.check_writable(values.output, values.input)
    model = _flags.load_model(values)
    threshold = model.threshold(values.min_score)
    answers = questions.answer(model, examples)

    declined = {id_ for id_, answer in answers.items() if answer.score < threshold}
    if declined:
        _logger.info("Declined %d of %d, as below --min_score.", len(declined), len(answers))
    texts = {id_: "" if id_ in declined else answer.text for id_, answer in answers.items()}
    text = json.dumps(texts, indent=1)  # ASCII, as the official scorer names no encoding.
    if values.output:
        output.write(values.output, text + "\n")
        _logger.info("Wrote the answers to %s.", values.output)
    else:
        print(text)
