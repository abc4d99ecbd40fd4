"""Makes a finished run one of the models that ship: `python -m experiments.ship RUN_FOLDER`.

A small reader becomes `shipped`. A run that rereads becomes `careful`, with its matrices in int8
and without its skimmer: `shipped` skims for it. A bAbI run becomes `stories`.
"""

import shutil
import sys
from pathlib import Path

from qa_models.babi.answering import showcase
from qa_models.babi.text import forms
from qa_models.babi.text.tokens import Vocabulary
from qa_models.squad.answering import scoring
from qa_models.storage import runs, shipped, weights, writing


def ship(folder: str) -> None:
    run = runs.read_run(folder)
    name = shipped.STORIES
    if run.dataset == "squad":
        name = shipped.CAREFUL if run.config["reread"] else shipped.SMALL
    target = shipped.FOLDER / name
    # The licence and the example stories are written for the package, and outlive the weights.
    written = [target / shipped.NOTICE, *target.glob(showcase.FILE)]
    kept = {path.name: path.read_bytes() for path in written}

    def fill(staging: Path) -> None:
        if name == shipped.CAREFUL:
            weights.pack(run.model, staging / "model.npz")
        else:
            shutil.copy(run.model, staging)
        if name == shipped.STORIES:
            Vocabulary.load(run.folder).save(staging)
            shutil.copy(run.folder / forms.FILE, staging)
        else:
            shutil.copy(run.folder / scoring.FILE, staging)
        for file, content in kept.items():
            (staging / file).write_bytes(content)

    shutil.rmtree(target)
    writing.write_run(target, run, fill, runs.read_metrics(run.folder))


if __name__ == "__main__":
    ship(*sys.argv[1:])
