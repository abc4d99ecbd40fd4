"""Trains the runs behind both reports' tables and figures, and writes docs/reproduction.md.

    make reproduce                          # everything
    make reproduce ARGS=--parts=table1      # one table
    make reproduce ARGS=--parts=page        # only the page, from the results at hand

The same command skips finished runs and resumes the others. `make tensorboard` shows them.
"""

import sys
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from absl.flags import Error as FlagError
from absl.flags import FlagValues

from experiments import workers
from experiments.reproduce import page, plan
from experiments.reproduce.records import Records
from experiments.reproduce.settings import Setting
from experiments.reproduce.sweep import Sweep
from qa_models.cli import flags
from qa_models.errors import InputError

RESULTS = Path("experiments", "results", "reproduction.jsonl")
DOCS = Path("docs")

_PARTS = {"all": [*plan.SETTINGS.values()], **plan.PARTS, "page": []}


def main(arguments: list[str]) -> None:
    """Says how long the work will take, does it, and writes the results and the page."""
    values = _parse(arguments)
    folder = Path(values.run_dir or ("runs/reproduce-toy" if values.toy else "runs/reproduce"))
    settings = _settings(values.parts)
    if not values.toy:
        settings = _at_hand(settings)
    sweep = Sweep(settings, folder, values.workers, values.toy)
    print(sweep.forecast(), file=sys.stderr)
    if values.dry_run:
        print(*(run.command for run in sweep.unfinished), sep="\n")
        return
    root = folder if values.toy else Path()  # A toy's figures never replace the real ones.
    records = Records(root / RESULTS)
    sweep.run(records)
    page.Page(records).save(root / DOCS)
    print(root / DOCS / page.NAME)


def _parse(arguments: list[str]) -> FlagValues:
    values = FlagValues()
    parts = f"With commas: {', '.join(_PARTS)}, or a setting's name in the results."
    flags.add(values, "parts", str, "all", parts)
    flags.add(values, "workers", int, len(workers.cores()), "How many cores to use.", low=1)
    flags.add(values, "run_dir", str, None, "The folder of the runs. Else runs/reproduce.")
    flags.add(values, "dry_run", bool, False, "Print the time and the commands, and stop.")
    flags.add(values, "toy", bool, False, "Take a few steps on generated data, as a check.")
    if "--help" in arguments:
        print(__doc__, flags.describe(values), sep="\n")
        raise SystemExit
    _, *stray = values(["reproduce", *arguments])
    if stray:
        raise InputError(f"{stray[0]!r} is not a flag. Try --parts={stray[0]}.")
    return values


def _settings(parts: str) -> list[Setting]:
    named = {name.lower(): [setting] for name, setting in plan.SETTINGS.items()} | _PARTS
    settings = []
    for part in parts.lower().replace(" ", "").split(","):
        if part not in named:
            raise InputError(f"--parts takes {', '.join(_PARTS)}, not {part!r}.")
        settings += named[part]
    return settings


def _at_hand(settings: list[Setting]) -> list[Setting]:
    """Leaves out the GloVe runs if their file is missing. All other data is downloaded."""
    glove = plan.VECTORS["GloVe"]
    path = Path(glove.runs[0].config().vectors)
    if glove not in settings or path.exists():
        return settings
    print(
        f"{path} is missing, so the GloVe runs are left out, and the page keeps their recorded "
        "figures. The file is in https://nlp.stanford.edu/data/glove.6B.zip",
        file=sys.stderr,
    )
    return [setting for setting in settings if setting != glove]


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (InputError, FlagError) as error:
        sys.exit(str(error))
    except BrokenProcessPool:
        sys.exit("A worker was killed. If memory ran out, lower --workers. The command resumes.")
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command resumes.")
