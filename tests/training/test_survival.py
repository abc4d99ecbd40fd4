import itertools
import os
import resource
import signal
import time

import numpy as np
import pytest

from qa_models.errors import InputError
from tests.training import toy

pytestmark = pytest.mark.slow

# Every kind of state is in play, and most of the time goes on saving, where a kill does most harm.
SETTINGS = {
    "epochs": 12,
    "schedule": "cosine",
    "average_decay": 0.9,
    "restarts": 2,
    "keep_best": True,
    "score_every": 2,
    "checkpoint_seconds": 0,
}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    return toy.outcome(folder, toy.train(folder, **SETTINGS))


def test_a_run_stopped_in_every_way_ends_as_an_unbroken_one(tmp_path, start, unbroken, caplog):
    run = tmp_path / "run"
    for number, step, code in ((signal.SIGINT, 5, 130), (signal.SIGTERM, 20, 143)):
        process = start(toy.train_until, run, step, **SETTINGS)
        process.wait_for(lambda step=step: toy.saved_step(run) >= step)
        with pytest.raises(InputError, match="Another process is training"):
            toy.train(run, **SETTINGS)
        os.kill(process.pid, number)
        assert process.exit_code() == code
        assert "Run the same command to resume" in process.log
        assert "Traceback" not in process.log

    assert start(train_and_die_while_saving, run, 60, **SETTINGS).exit_code() == -signal.SIGKILL
    assert list(run.glob("checkpoints/.partial*/*.npz"))
    assert toy.saved_step(run) == 59  # In the second seed.
    newest = max(run.glob("checkpoints/step-*"))
    os.truncate(newest, newest.stat().st_size // 2)

    assert toy.outcome(run, toy.train(run, **SETTINGS)) == unbroken
    assert f"{newest} cannot be read" in caplog.text
    assert "Going back to the one before" in caplog.text
    assert len(list(run.glob("checkpoints/step-*"))) == 2
    assert not list(run.rglob(".partial*"))


def train_and_die_while_saving(run, step, **settings):
    def fsync(descriptor):
        if list(run.glob(f"checkpoints/.partial*/*0{step}.npz")):
            os.ftruncate(descriptor, 100)
            signal.raise_signal(signal.SIGKILL)

    os.fsync = fsync
    toy.train(run, **settings)


def test_a_signal_saves_and_cuts_a_long_scoring_short(tmp_path, start, unbroken):
    run = tmp_path / "run"
    settings = SETTINGS | {"checkpoint_seconds": 3600}
    process = start(toy.train, run, {"score": score_for_an_hour}, **settings)
    process.wait_for(lambda: "scoring for an hour" in process.log)
    os.kill(process.pid, signal.SIGTERM)
    assert process.exit_code() == 143
    assert toy.saved_step(run) == 8
    assert toy.outcome(run, toy.train(run, **settings)) == unbroken


def score_for_an_hour(network, split):
    os.write(2, b"scoring for an hour")
    time.sleep(3600)


def fill_the_disk(*_):
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))  # Room for the log, and no weights.


def score_and_fill_the_disk(network, split):
    fill_the_disk()
    return toy.evaluate(network, split)


@pytest.mark.parametrize(
    ("changes", "step"),
    [({"score": score_and_fill_the_disk}, 8), ({"calibrate": fill_the_disk}, 96)],
)
def test_a_full_disk_is_named_and_loses_nothing(tmp_path, start, unbroken, changes, step):
    run = tmp_path / "run"
    process = start(toy.train, run, changes, **SETTINGS)
    assert process.exit_code() == 1
    assert f"Cannot write the run in {run}: File too large" in process.log
    assert "Traceback" not in process.log
    assert toy.saved_step(run) == step
    assert not (run / "model.keras").exists()
    assert toy.outcome(run, toy.train(run, **SETTINGS)) == unbroken


def test_nan_stops_the_run_at_its_step_and_keeps_the_last_good_checkpoint(tmp_path, start):
    run = tmp_path / "run"
    settings = {"steps": 1000, "xla": True, "batch_size": 25, "score_every": 100}
    # Compiled steps are taken several to a call, and the one at fault is named all the same.
    process = start(toy.train, run, {"collate": collate_nan_at_step_3}, **settings)
    assert process.exit_code() == 1
    assert "stopped at step 3: the loss or its gradient turned NaN" in process.log
    with np.load(max(run.glob("checkpoints/step-*"))) as saved:
        assert all(np.isfinite(saved[name]).all() for name in saved.files if "/" in name)
    assert not (run / "model.keras").exists()


_COLLATED = itertools.count()  # The loop makes one batch before its first step.


def collate_nan_at_step_3(indices, rng):
    batch = toy.collate(indices, rng)
    return batch._replace(weights=batch.weights * np.nan) if next(_COLLATED) == 3 else batch


def test_out_of_memory_names_the_flags_and_accumulation_gets_past_it(tmp_path, start):
    run = tmp_path / "run"
    heavy = {"collate": collate_with_ballast, "watched": []}
    process = start(toy.train, run, heavy, dropout=0.0)
    assert process.exit_code() == 1
    assert all(
        words in process.log for words in ("Out of memory", "--accumulation", "--batch_size")
    )

    toy.train(run, heavy, dropout=0.0, accumulation=2)
    toy.train(tmp_path / "whole", dropout=0.0)
    np.testing.assert_allclose(toy.weights(run), toy.weights(tmp_path / "whole"), atol=1e-5)


def collate_with_ballast(indices, rng):
    batch = toy.collate(indices, rng)
    return batch._replace(inputs=batch.inputs | {"ballast": batch.weights})
