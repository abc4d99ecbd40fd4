"""Batches made in other processes."""

import dataclasses

import numpy as np
import pytest
import tensorflow as tf

from qa_models import babi, squad
from qa_models.training.batches import Maker
from qa_models.training.workers import Workers


def feed_of(package, **changes):
    preset = package.PRESETS[package.DEFAULT_PRESET]
    config = dataclasses.replace(preset, source="sample", batch_size=8, **changes)
    return package.prepare(config).feed("train")


@pytest.mark.parametrize(
    ("package", "changes"), [(squad, {"max_train_examples": 24}), (babi, {})], ids=["squad", "babi"]
)
def test_the_batches_are_the_same_with_any_number_of_workers(package, changes, caplog):
    feed = feed_of(package, **changes)

    def arrays(workers):
        with feed.iterate(tf.data.Dataset.range(2, 9), 5, workers) as batches:
            return [one.numpy() for one in tf.nest.flatten(list(batches))]

    np.testing.assert_equal(arrays(2), arrays(0))
    assert "has ended" not in caplog.text


def test_a_lost_workers_batches_are_made_without_it(caplog):
    make = Maker(feed_of(squad, max_train_examples=24)._batches, seed=0, steps_per_epoch=3)
    workers = Workers(make, 1)
    (process,) = workers._processes
    process.kill()
    for step in range(2):
        np.testing.assert_equal(workers(step), make(step))
    workers.close()
    assert caplog.text.count("has ended") == 1
