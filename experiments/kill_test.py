"""Kills one run at random moments, and compares its final weights with an unbroken run's.

python -m experiments.kill_test [--kills=30] [--seed=0] [-- train-squad --source=sample ...]
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from qa_models import atomic
from qa_models.storage import runs

_COMMAND = ["train-babi", "--preset=baseline", "--source=sample", "--epochs=20"]


def start(command: list[str], folder: Path) -> subprocess.Popen[bytes]:
    """Starts training. It saves as often as it can, so that some kills land inside a save."""
    flags = [f"--run_dir={folder}", "--checkpoint_seconds=0"]
    with folder.with_suffix(".log").open("wb") as log:
        return subprocess.Popen(
            [sys.executable, "-m", "qa_models", *command, *flags], stdout=log, stderr=log
        )


def finish(process: subprocess.Popen[bytes], folder: Path) -> str:
    """Waits for a run to end, and returns the hash of its weights."""
    if process.wait():
        sys.exit(folder.with_suffix(".log").read_text())
    return runs.read_run(folder).weights_hash()


def saved_step(folder: Path) -> int:
    """Returns the step of the newest checkpoint, or -1."""
    paths = (folder / runs.CHECKPOINTS).glob("step-*.npz")
    return max((int(path.stem.removeprefix("step-")) for path in paths), default=-1)


def kill_once(command: list[str], folder: Path, step: int, delay: float) -> bool:
    """Kills the run `delay` seconds after it has saved `step`. False if it finishes first."""
    step = max(step, saved_step(folder) + 1)  # Every start shows that it can go on.
    process = start(command, folder)
    while process.poll() is None and saved_step(folder) < step:
        time.sleep(0.01)
    time.sleep(delay)
    if process.poll() is not None:
        finish(process, folder)
        return False
    process.kill()
    process.wait()
    return True


def main() -> None:
    """Prints each kill and the outcome, and fails unless the weights are the same."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("command", nargs="*", default=_COMMAND, help="A command and its flags.")
    options = parser.parse_args()
    rng = random.Random(options.seed)

    with tempfile.TemporaryDirectory() as scratch:
        unbroken, broken = Path(scratch, "unbroken"), Path(scratch, "broken")
        expected = finish(start(options.command, unbroken), unbroken)
        kills = in_saves = 0
        steps = range(int(0.8 * saved_step(unbroken)))  # The rest is room for the last delays.
        for step in sorted(rng.choices(steps, k=options.kills)):
            if not kill_once(options.command, broken, step, delay=rng.uniform(0, 0.3)):
                break
            kills += 1
            in_saves += any(broken.rglob(f"{atomic.PREFIX}*"))
            print(f"Kill {kills}: step {saved_step(broken)} is saved.", file=sys.stderr)
        same = finish(start(options.command, broken), broken) == expected

    print(f"qa-models {' '.join(options.command)}")
    print(f"Killed {kills} times, {in_saves} of them inside a save.")
    print(f"The final weights {'are the same as' if same else 'DIFFER from'} the unbroken run's.")
    sys.exit(not same)


if __name__ == "__main__":
    main()
