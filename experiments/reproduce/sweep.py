"""Trains the runs that are unfinished, and gathers the records."""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from experiments.reproduce import measure_babi, plan
from experiments.reproduce.measure import RECORD, measure, uninspected
from experiments.reproduce.records import Record, Records, rounded
from experiments.reproduce.settings import Run, Setting
from experiments.workers import cores, run_all
from qa_models.errors import InputError


class Sweep:
    """The runs of some settings.

    Attributes:
        unfinished: The trainings that are still to do, longest first.
    """

    def __init__(self, settings: Sequence[Setting], folder: Path, workers: int, toy: bool) -> None:
        self._folder, self._workers = folder, min(workers, len(cores()))
        self._trained_as: Mapping[Run, Run] = {
            run: run.toy() if toy else run for setting in settings for run in setting.runs
        }
        self._trainings = list(dict.fromkeys(self._trained_as.values()))
        waiting = [run for run in self._trainings if not self._is_finished(run)]
        self.unfinished = sorted(waiting, key=lambda run: -run.setting.seconds)

    def forecast(self) -> str:
        """Says how much is left, and how long that will take."""
        seconds = 0.0
        for cores_each, runs in self._by_cores().items():
            each = [run.setting.seconds for run in runs]
            seconds += max(*each, sum(each) / self._at_once(cores_each))
        hours, minutes = divmod(round(seconds / 60), 60)
        return (
            f"{len(self.unfinished)} of {len(self._trainings)} runs to train, in {self._folder}: "
            f"about {hours} h {minutes} min, with {self._workers} of this machine's cores at an "
            "AMD EPYC's speed."
        )

    def run(self, records: Records) -> None:
        """Trains what is unfinished. Each record is saved as soon as it is made."""
        if (baseline := Run(plan.BASELINE, 0)) in self._trained_as:
            command = "python -m experiments.reproduce --parts=table1"
            for name, scores in measure_babi.score_rules(self._trained_as[baseline]).items():
                records.put(rounded({"setting": name, "seed": 0, "command": command} | scores))
        for training in self._trainings:
            if training not in self.unfinished:
                self._gather(training, records)
        left = len(self.unfinished)
        for cores_each, runs in self._by_cores().items():
            jobs = [(run, self._folder / run.name) for run in runs]
            workers, each = (
                min(self._at_once(cores_each), len(jobs)),
                min(cores_each, self._workers),
            )
            for (training, _), _ in run_all(measure, jobs, workers, each):
                self._gather(training, records)
                left -= 1
                print(f"Finished {training.name}. {left} left.", file=sys.stderr)

    def _gather(self, training: Run, records: Records) -> None:
        record = self._record(training)
        for run, trained_as in self._trained_as.items():
            if trained_as == training:
                kept = record if run.setting.inspect else uninspected(record)
                records.put({"setting": run.setting.name, "seed": run.seed} | kept)

    def _is_finished(self, run: Run) -> bool:
        record = self._record(run)
        if record and record["command"] != run.command:
            raise InputError(
                f"{self._folder / run.name} was trained with other flags. Delete it, or use "
                "another --run_dir."
            )
        return bool(record) and ("curves" in record or not run.setting.inspect)

    def _record(self, run: Run) -> Record:
        """Returns the record in the run's folder, which is empty if there is none."""
        path = self._folder / run.name / RECORD
        return json.loads(path.read_bytes()) if path.exists() else {}

    def _by_cores(self) -> dict[int, list[Run]]:
        counts = sorted({run.setting.cores for run in self.unfinished})
        return {n: [run for run in self.unfinished if run.setting.cores == n] for n in counts}

    def _at_once(self, cores_each: int) -> int:
        return max(self._workers // cores_each, 1)
