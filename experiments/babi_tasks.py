"""Trains a model for each bAbI task, one process a core, and writes the table by task.

    python -m experiments.babi_tasks [--variant=en-10k] [--joint] [--swap_letters]

It takes every flag of `train-babi`. The same command skips finished runs and resumes the others.
"""

import dataclasses
import gc
import json
import random
import shlex
import string
import sys
import time
from pathlib import Path
from statistics import fmean
from typing import Any

from absl.flags import Error as FlagError
from absl.flags import FlagValues

from experiments import tables
from experiments.workers import cores, run_all
from qa_models import babi
from qa_models.babi import BabiConfig
from qa_models.babi.data import archive
from qa_models.cli import config_flags, flags
from qa_models.errors import InputError
from qa_models.inputs.sources import data_folder, stable_hash
from qa_models.storage.runs import METRICS

Row = dict[str, Any]

_FAILED_ABOVE = 5.0
# Mean test error over 20 tasks, with the tasks above 5% where that is published.
_PUBLISHED = {
    "LSTM": ("51.3 (20)", "36.4"),
    "End-to-end memory network": ("15.2 (10)", "4.2 (3)"),
    "Query-reduction network, best of 10 to 50 runs": ("9.9 (7)", "0.3 (0)"),
    "Universal Transformer, best of 10 runs": ("4.55 (3)", "0.21 (0)"),
}


def main(arguments: list[str]) -> None:
    """Trains what is unfinished, writes the results as JSON and Markdown, and prints the table."""
    values = _parse(arguments)
    config = config_flags.resolve(values, babi.PRESETS)
    if config.train_file or config.test_file:
        raise InputError("The table is of bAbI's own tasks. Give your files to train-babi.")
    if values.validation_only:
        config = dataclasses.replace(config, score_test=False)
    if not (config.score_test or config.validation_share):
        raise InputError("There is nothing to score: set --validation_share.")
    kinds = [kind for kind in ("joint", "swap_letters", "validation_only") if values[kind].value]
    name = values.name or "-".join(dict.fromkeys(["babi", config.preset, config.variant, *kinds]))
    shared = {key: value for key, value in config.identity().items() if key != "task"}
    digest = stable_hash(json.dumps([shared, kinds, config.source == "sample"])).hex()[:8]
    folder = Path(values.run_dir or f"runs/babi-tasks-{config.variant}-{digest}")

    tasks, missing = _tasks_by_size(config)
    if values.swap_letters:
        config = _with_letters_swapped(config, tasks, folder / "data")
    groups = [",".join(map(str, tasks))] if values.joint else list(map(str, tasks))
    configs = [dataclasses.replace(config, task=group) for group in groups]
    jobs = [(own, folder / f"task-{own.task}") for own in configs]
    workers = min(values.workers, len(jobs))
    runs, seconds = _train_all(jobs, workers, folder / "seconds.json")

    result = {
        "command": shlex.join(["python", "-m", "experiments.babi_tasks", *arguments]),
        "source": runs[0][1]["source"],
        "joint": values.joint,
        "swap_letters": values.swap_letters,
        "settings": shared,
        "workers": workers,
        "wall_seconds": round(seconds),
        "missing_tasks": missing,
        "tasks": sorted((row for run in runs for row in rows(*run)), key=lambda row: row["task"]),
    }
    results = values.results or (folder if values.validation_only else "experiments/results")
    path, text = Path(results) / name, table(result)
    path.parent.mkdir(parents=True, exist_ok=True)
    Path(f"{path}.json").write_text(json.dumps(result, indent=1) + "\n", encoding="utf-8")
    Path(f"{path}.md").write_text(text, encoding="utf-8")
    print(text)


def _parse(arguments: list[str]) -> FlagValues:
    values = FlagValues()
    flags.add(values, "joint", bool, False, "Train one model on all the tasks.")
    flags.add(values, "swap_letters", bool, False, "Swap every letter of the stories for another.")
    flags.add(values, "validation_only", bool, False, "Leave the test files unread.")
    flags.add(values, "workers", int, len(cores()), "How many runs at once.", low=1)
    flags.add(values, "results", str, None, "Their folder. Else experiments/results, or the runs'.")
    flags.add(values, "name", str, None, "Their file name. Else babi-PRESET-VARIANT.")
    config_flags.define(values, babi.PRESETS, "memory")
    if "--help" in arguments:
        print(__doc__, flags.describe(values), sep="\n")
        raise SystemExit
    _, *stray = values(["babi_tasks", "--task=all", "--source=official", *arguments])
    if values.joint and not values["preset"].present:
        values["preset"].value = "joint"
    values.joint |= values.preset == "joint"
    if stray:
        raise InputError(f"{stray[0]!r} is not a flag.")
    return values


def _tasks_by_size(config: BabiConfig) -> tuple[list[int], list[int]]:
    """Returns the tasks, largest first so that the workers end together, and those left out."""
    root = data_folder(config.data_dir) / "babi"
    paths = {task: archive.task_file(root, config.variant, task, "train") for task in config.tasks}
    sizes = {task: path.stat().st_size for task, path in paths.items() if path.is_file()}
    if config.source == "sample" or not sizes:
        return list(config.tasks), []
    missing = [task for task in paths if task not in sizes]
    for task in missing:
        print(f"Leaving out task {task}: {paths[task]} is missing.", file=sys.stderr)
    return sorted(sizes, key=sizes.__getitem__, reverse=True), missing


def swap_letters(text: str) -> str:
    """Swaps each letter for another, always the same one, and keeps its case."""
    ring = "".join(random.Random(0).sample(string.ascii_lowercase, 26))
    turned = ring[1:] + ring[0]
    return text.translate(str.maketrans(ring + ring.upper(), turned + turned.upper()))


def _with_letters_swapped(config: BabiConfig, tasks: list[int], copy: Path) -> BabiConfig:
    for task in tasks:
        for split in archive.splits(config.variant):
            old, new = (
                archive.task_file(root / "babi", config.variant, task, split)
                for root in (data_folder(config.data_dir), copy)
            )
            if config.source == "sample" or not old.is_file():
                raise InputError(f"--swap_letters works on the real files, such as {old}.")
            new.parent.mkdir(parents=True, exist_ok=True)
            new.write_text(swap_letters(old.read_text(encoding="utf-8")), encoding="utf-8")
    return dataclasses.replace(config, data_dir=str(copy))


def _train_all(
    jobs: list[tuple[BabiConfig, Path]], workers: int, clock: Path
) -> tuple[list[tuple[BabiConfig, Row]], float]:
    """Returns each run's metrics, and the wall-clock time of every start that had work to do."""
    seconds = json.loads(clock.read_text(encoding="utf-8")) if clock.exists() else 0.0
    unfinished = sum(not (folder / METRICS).exists() for _, folder in jobs)
    print(f"{unfinished} of {len(jobs)} runs to train, in {clock.parent}.", file=sys.stderr)
    began, runs = time.monotonic(), []
    try:
        for (config, _), metrics in run_all(_train, jobs, workers):
            runs.append((config, metrics))
            errors = (f"{split} {_error(own)}%" for split, own in metrics["scores"].items())
            cost = f"{metrics['steps_taken']} steps, {metrics['train_seconds']:.0f} s"
            print(f"Task {config.task}: error {', '.join(errors)}; {cost}.", file=sys.stderr)
    finally:
        if unfinished and clock.parent.exists():
            seconds += time.monotonic() - began
            clock.write_text(json.dumps(seconds), encoding="utf-8")
    return runs, seconds


def _train(job: tuple[BabiConfig, Path]) -> Row:
    gc.collect()  # The last run's graphs hold each other in cycles.
    return babi.train(*job)


def rows(config: BabiConfig, metrics: Row) -> list[Row]:
    """Returns a run's row of the table, or a joint run's rows."""
    split = "test" if config.score_test else "validation"
    run = {key: metrics[key] for key in ("seeds_tried", "chosen_seed", "steps_taken")}
    run |= {"seconds": round(metrics["train_seconds"])}
    run |= {"first_seed_error": _error(metrics["first_seed_scores"][split])}
    parts = metrics.get("scores_by_task", {}).get(split, {config.task: metrics["scores"][split]})
    return [{"task": int(task), "error": _error(scores)} | run for task, scores in parts.items()]


def _error(scores: Row) -> float:
    return round(100 - scores["accuracy"], 2)


def table(result: Row) -> str:
    """Returns the results as Markdown: the table by task, and its mean beside published ones."""
    tasks, variant = result["tasks"], result["settings"]["variant"]
    split = "test" if result["settings"]["score_test"] else "validation"
    columns = {"error": f"{split.title()} error %"}
    if not result["joint"]:
        columns |= {"seeds_tried": "Seeds tried", "first_seed_error": "First seed alone"}
        columns |= {"seconds": "Seconds"}
    by_task = [
        [f"{row['task']} {archive.TASK_NAMES[row['task']].replace('-', ' ')}"]
        + [str(row[key]) for key in columns]
        for row in tasks
    ]

    def mean(key: str) -> str:
        failed = sum(row[key] > _FAILED_ABOVE for row in tasks)
        return f"{fmean(row[key] for row in tasks):.2f} ({failed})"

    ours = f"`{result['settings']['preset']}`"
    if result["joint"]:
        means = [
            [f"{ours}, one joint model (seeds tried: {tasks[0]['seeds_tried']})", mean("error")],
            [f"{ours}, its first seed alone", f"{tasks[0]['first_seed_error']:.2f}"],
        ]
    else:
        means = [
            [f"{ours}, chosen by validation", mean("error")],
            [f"{ours}, first seeds alone", mean("first_seed_error")],
        ]
    means = [[*row, str(len(tasks))] for row in means]
    if result["source"] == "sample":
        note = "These are generated stories: the scores are not benchmark scores."
    elif split == "validation":
        note = "Validation chose these runs, so the errors flatter them."
    else:
        note = "The published means are of English, with one model a task."
        means += [[name, both["10k" in variant], "20"] for name, both in _PUBLISHED.items()]
    if result["missing_tasks"]:
        left_out = ", ".join(map(str, result["missing_tasks"]))
        note += f" Left out for want of a training file: task {left_out}."
    swapped = " with its letters swapped" if result["swap_letters"] else ""
    parts = [
        f"# bAbI `{variant}`{swapped}, {len(tasks)} tasks",
        f"`{result['command']}` took {result['wall_seconds'] / 60:.1f} minutes "
        f"(cores: {result['workers']}).",
        tables.markdown(["Task", *columns.values()], by_task),
        tables.markdown(["Model", f"Mean {split} error % (tasks above 5%)", "Tasks"], means),
        note,
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (InputError, FlagError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command resumes.")
