"""Keras's own way in, and a user's subclass in our loop."""

import dataclasses

import keras
import numpy as np
import pytest
import tensorflow as tf

import qa_models
from qa_models import babi, squad
from qa_models.answerer import SAMPLE_NOTE
from tests.training import toy

SMALL = {
    babi: {"embedding_size": 4, "hidden_size": 4},
    squad: {"units": 2, "attention_units": 2, "projection": 2, "max_train_examples": 8},
}


def small(package, **changes):
    preset = package.PRESETS[package.DEFAULT_PRESET]
    return dataclasses.replace(preset, source="sample", **SMALL[package] | changes)


@keras.saving.register_keras_serializable("tests")
class Doubled(babi.EncoderDecoder):
    def compute_loss(self, *args, **kwargs):
        return 2 * super().compute_loss(*args, **kwargs)


@keras.saving.register_keras_serializable("tests")
class OwnClassifier(babi.EncoderDecoder):
    def __init__(self, vocabulary_size, **kwargs):
        super().__init__(vocabulary_size, **kwargs)
        self.classifier = keras.layers.Dense(vocabulary_size, use_bias=False)


@keras.saving.register_keras_serializable("tests")
class OwnProjection(squad.MatchLSTMReader):
    def __init__(self, config, vector_size, **kwargs):
        super().__init__(config, vector_size, **kwargs)
        self.projection = keras.layers.Dense(config.projection, use_bias=False)


@pytest.mark.slow
@pytest.mark.parametrize(
    "package, kind, layer",
    [(babi, OwnClassifier, "classifier"), (squad, OwnProjection, "projection")],
    ids=["babi", "squad"],
)
def test_a_layer_replaced_in_init_is_trained_saved_and_loaded(package, kind, layer, tmp_path):
    config = small(package, steps=2, restarts=1)
    data = package.prepare(config)
    start = data.network(kind)
    assert len(start.weights) == len(data.network().weights) - 1  # Less the old layer's bias.
    package.train(config, tmp_path, network=kind)
    (trained,) = getattr(qa_models.load(tmp_path).network, layer).get_weights()
    assert 0 < np.abs(trained - getattr(start, layer).kernel.numpy()).max() < 0.1


@pytest.mark.parametrize("package", [babi, squad], ids=["babi", "squad"])
def test_saving_a_model_of_another_class_is_refused_and_writes_nothing(package, tmp_path):
    with pytest.raises(ValueError, match="must be a subclass of"):
        package.prepare(small(package)).save(keras.Sequential(), tmp_path / "mine")
    assert not list(tmp_path.iterdir())


def test_each_pass_over_train_is_the_loops_next_epoch_and_validation_repeats():
    def words(dataset):
        return [batch.inputs["words"].tolist() for batch in dataset.as_numpy_iterator()]

    job = toy.ToyJob(toy.ToyConfig())
    train, validation = job.dataset("train"), job.dataset("validation")
    first, second = words(train), words(train)
    assert len(train) == len(first) == 4
    assert first != second
    assert words(validation) == words(validation)
    with job.feed("train").iterate(tf.data.Dataset.range(8), seed=0) as batches:
        assert [batch.inputs["words"].numpy().tolist() for batch in batches] == first + second
    with pytest.raises(ValueError, match="has train, validation, test"):
        job.dataset("dev")


@pytest.mark.slow
@pytest.mark.parametrize("package", [babi, squad], ids=["babi", "squad"])
def test_what_fit_trains_is_saved_as_a_run_that_loads(package, tmp_path, caplog):
    data = package.prepare(small(package))
    network = data.network()
    network.compile(keras.optimizers.Adam(0.02))
    held_out = data.dataset("validation").take(1)
    history = network.fit(
        data.dataset("train"), validation_data=held_out, epochs=3, shuffle=False, verbose=0
    )
    assert history.history["loss"][-1] < history.history["loss"][0]
    assert np.isfinite(history.history["val_loss"]).all()
    data.save(network, tmp_path / "mine")

    model, example = qa_models.load(tmp_path / "mine"), data.splits["train"][0]
    for loaded, weight in zip(model.network.get_weights(), network.get_weights(), strict=True):
        np.testing.assert_array_equal(loaded, weight)
    assert SAMPLE_NOTE in model.answer(example.question, example.context).notes
    assert SAMPLE_NOTE in caplog.text
    with pytest.raises(ValueError, match="not empty"):
        data.save(network, tmp_path / "mine")
    with pytest.raises(ValueError, match="trained by other code"):
        package.train(small(package), tmp_path / "mine")


@pytest.mark.slow
def test_our_loop_trains_a_subclass_which_loads_once_it_is_imported(tmp_path, caplog, monkeypatch):
    babi.train(small(babi, steps=1, score_test=False), tmp_path, network=Doubled)
    assert "far from solving its task" in caplog.text
    assert type(qa_models.load(tmp_path).network) is Doubled
    monkeypatch.delitem(
        keras.saving.get_custom_objects(), keras.saving.get_registered_name(Doubled)
    )
    with pytest.raises(ValueError, match="Import the module that defines"):
        qa_models.load(tmp_path)


def test_a_class_that_could_not_be_loaded_is_refused_before_training(tmp_path):
    class Unregistered(toy.ToyNetwork):
        pass

    with pytest.raises(ValueError, match="register_keras_serializable"):
        toy.train(tmp_path, kind=Unregistered)
    with pytest.raises(ValueError, match="must be a subclass of ToyNetwork"):
        toy.train(tmp_path, kind=keras.Sequential)
    assert not list(tmp_path.iterdir())


def test_starting_from_a_reader_keeps_its_logit_for_no_answer(squad_run):
    config = dataclasses.replace(squad.PRESETS["match-lstm"], source="sample", init_from=squad_run)
    assert not config.no_answer
    assert squad.prepare(config).config.no_answer
