"""Fuzzes one of the project's own parsers. Any exception but `InputError` is a fault.

    pip install -e ".[fuzz]"
    python -m experiments.fuzz table -max_total_time=600

The parsers are table, json, predictions, stories and vectors. Further arguments go to libFuzzer,
which writes an input that fails into the current folder.
"""

import contextlib
import logging
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["qa_models"]):
    from qa_models.babi.data import files as babi_files
    from qa_models.encoders.vector_files import read_word_table
    from qa_models.errors import InputError
    from qa_models.squad.data import files as squad_files

_SAMPLES = Path(__file__).parents[1] / "data" / "samples"


def _questions(path: Path) -> None:
    for example in squad_files.read_examples(path, need_answers=True):
        assert example.question and example.context.strip()
        assert bool(example.answers) != example.unanswerable
        for answer in example.answers:
            assert answer.start is None or example.context.startswith(answer.text, answer.start)


def _predictions(path: Path) -> None:
    assert all(isinstance(text, str) for text in squad_files.read_predictions(path, []).values())


def _stories(path: Path) -> None:
    for example in babi_files.read_examples(path, need_answers=True):
        assert example.question.strip() and example.context.strip() and example.answers


def _vectors(path: Path) -> None:
    words, table = read_word_table(path, None)
    assert all(words) and len(words) == len(table)


# Each parser's check, and the samples that the fuzzer starts from.
_PARSERS: dict[str, tuple[Callable[[Path], None], list[str]]] = {
    "table": (_questions, ["questions.csv", "questions.tsv"]),
    "json": (_questions, ["questions.json", "questions.jsonl"]),
    "predictions": (_predictions, ["predictions.json"]),
    "stories": (_stories, ["stories.txt"]),
    "vectors": (_vectors, ["vectors.txt"]),
}


def main() -> None:
    """Runs libFuzzer until its time is up or an input fails."""
    if len(sys.argv) < 2 or sys.argv[1] not in _PARSERS:
        sys.exit(__doc__)
    program, parser, *options = sys.argv
    check, samples = _PARSERS[parser]
    seeds = ",".join(str(_SAMPLES / sample) for sample in samples)
    logging.disable()

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, samples[0])  # The name's ending picks the reader.

        def try_input(content: bytes) -> None:
            path.write_bytes(content)
            with contextlib.suppress(InputError):
                check(path)

        atheris.Setup([program, f"-seed_inputs={seeds}", "-timeout=10", *options], try_input)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
