"""`qa-models export`."""

from absl.flags import FlagValues

from qa_models.cli import flags
from qa_models.errors import InputError
from qa_models.squad import exporting
from qa_models.squad.answering.reader import SpanReader


def define(values: FlagValues) -> None:
    """Declares the command's flags."""
    flags.add(values, "output", str, None, "A new or empty folder to write into.")
    flags.add(values, "format", str, "onnx", "The kind of graph.", choices=exporting.FORMATS)
    flags.add_model(values)


def run(values: FlagValues) -> None:
    """Writes the export, which checks itself against the Keras model first."""
    folder = flags.required(values, "output")
    model = flags.load_model(values)
    if not isinstance(model, SpanReader):
        raise InputError("Only a SQuAD reader can be exported, and this is a bAbI model.")
    exporting.export(model, values.format, folder)
    print(f"Exported to {folder}. Its README.md describes the inputs and outputs.")
