"""What the SQuAD report's tables and figures need from a run."""

import dataclasses
from pathlib import Path

from experiments.reproduce.records import Record
from experiments.reproduce.settings import Run
from qa_models import squad
from qa_models.squad import opening
from qa_models.squad.answering import evaluation
from qa_models.squad.answering.small_reader import Reader
from qa_models.squad.data import metrics
from qa_models.squad.data.sources import load_data
from qa_models.storage import runs

_QUESTION = "Who looks after the bees on the roof?"
_PASSAGE = (
    "The library was designed by Otto Lind in 1911. Since 2019 Ines Varga has kept bees on its "
    "roof."
)


def train(run: Run, folder: Path) -> Record:
    """Returns the finished run's metrics."""
    return squad.train(run.config(), folder)


def inspect(run: Run, folder: Path) -> Record:
    """Returns dev scores by kind of question and with greedy pointers, and one explanation."""
    reader, data = opening.open_reader(runs.read_run(folder)), load_data(run.config())
    greedy_config = dataclasses.replace(run.config(), span_search=False)
    greedy = Reader(reader.runtime, reader.vectors, greedy_config, reader.calibration)
    searched, pointed = [], []
    for reading in reader.readings([(one.question, one.context) for one in data.dev]):
        searched += reader.answers(reading)
        pointed += greedy.answers(reading)
    seen = reader.explain(_QUESTION, _PASSAGE)
    assert seen.start is not None and seen.end is not None
    return {
        "questions": {"train": len(data.train), "validation": len(data.validation)}
        | {"dev": len(data.dev)},
        "vector_size": reader.vectors.width,
        "greedy": metrics.score_answers(data.dev, pointed),
        "breakdowns": dataclasses.asdict(evaluation.evaluate(data.dev, searched))["breakdowns"],
        "explanation": {
            "question": seen.question_tokens,
            "passage": seen.context_tokens,
            "answer": reader.answer(_QUESTION, _PASSAGE).text,
            "attention": seen.other_views.get("Match attention", seen.attention).tolist(),
            "pointers": [seen.start.tolist(), seen.end.tolist()],
        },
    }
