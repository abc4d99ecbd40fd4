"""Trains a run, and makes its record. This is what a worker does."""

import gc
import time
from pathlib import Path

from experiments import workers
from experiments.reproduce import measure_babi, measure_squad, records
from experiments.reproduce.records import Record
from experiments.reproduce.settings import Run
from qa_models.storage.runs import TENSORBOARD

RECORD = "record.json"

_FROM_METRICS = "source", "parameters", "steps", "steps_taken", "train_seconds", "scores"


def measure(job: tuple[Run, Path]) -> None:
    """Trains the run, or resumes it, and leaves its record in its folder."""
    gc.collect()  # The last run's graphs hold each other in cycles.
    run, folder = job
    began = time.process_time()
    module = measure_babi if run.setting.dataset == "babi" else measure_squad
    metrics = module.train(run, folder)
    record = {"command": run.command} | {key: metrics[key] for key in _FROM_METRICS}
    if run.setting.inspect:
        record |= module.inspect(run, folder) | {"curves": _curves(folder)}
    record["cpu_seconds"] = round(time.process_time() - began)
    record["cores"] = len(workers.cores())
    records.save(folder / RECORD, records.rounded(record))


def uninspected(record: Record) -> Record:
    """Returns the record without what `Setting.inspect` adds."""
    plain = "command", *_FROM_METRICS, "cpu_seconds", "cores"
    return {key: value for key, value in record.items() if key in plain}


def _curves(folder: Path) -> Record:
    """Returns the loss and the scores that TensorBoard shows, as `[step, value]` pairs."""
    from tensorboard.backend.event_processing.event_accumulator import SCALARS, EventAccumulator

    events = EventAccumulator(str(folder / TENSORBOARD), {SCALARS: 0}).Reload()
    return {
        # A resumed run writes some steps again, and the later value stands.
        tag: sorted({event.step: event.value for event in events.Scalars(tag)}.items())
        for tag in sorted(events.Tags()[SCALARS])
        if tag == "training/loss" or tag.startswith(("test/", "validation/"))
    }
