"""Makes a finished run one of the models that ship: `python -m experiments.ship RUN_FOLDER`.

A small reader becomes `shipped`. A run that rereads becomes `careful`, with its matrices in int8
and without its skimmer, which must be `shipped`.
"""

import shutil
import sys
from pathlib import Path

from qa_models.squad import calibration, shipped
from qa_models.storage import runs, weights, writing


def ship(folder: str) -> None:
    run = runs.read_run(folder)
    rereads = run.config["reread"]
    if rereads and run.hashes["skimmer"] != shipped.read(shipped.SMALL).weights_hash():
        raise SystemExit("Its skimmer is not the shipped reader.")
    target = shipped.FOLDER / (shipped.CAREFUL if rereads else shipped.SMALL)
    notice = (target / "NOTICE").read_bytes()

    def fill(staging: Path) -> None:
        if rereads:
            weights.pack(run.model, staging / "model.npz")
        else:
            shutil.copy(run.model, staging)
        shutil.copy(run.folder / calibration.FILE, staging)
        (staging / "NOTICE").write_bytes(notice)

    shutil.rmtree(target)
    writing.write_run(target, run, fill, runs.read_metrics(run.folder))


if __name__ == "__main__":
    ship(*sys.argv[1:])
