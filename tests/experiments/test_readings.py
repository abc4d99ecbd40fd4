import numpy as np
import pytest

from experiments.reproduce import readings
from qa_models import babi
from qa_models.babi.answering.forward import StoryForward
from qa_models.babi.answering.search import beam_search


def test_the_unmasked_reading_takes_padding_for_eos_in_training_and_in_scoring():
    network, story = babi.EncoderDecoder(9, plain=True), [0, 5, 6, 1]

    def trained_and_scored(words):
        inputs = {"words": np.array([words], np.int32)}
        ((best,),) = beam_search(StoryForward(network), inputs, limits=np.array([1]), width=1)
        return [float(network(inputs | {"previous": np.array([[1]])})[0, 0, 0]), best.probability]

    with readings.unmasked():
        read = trained_and_scored([*story, -1, -1])
    assert read == pytest.approx(trained_and_scored(story + [1] * 68), abs=1e-6)
    assert not np.isclose(read, trained_and_scored(story), rtol=0, atol=1e-6).any()


def test_torch_s_start_has_wide_embeddings_and_bounds_the_rest_by_the_state_s_size():
    with readings.torch_start():
        table, *others = babi.EncoderDecoder(50, hidden_size=25).get_weights()
    assert 0.8 < table.std() < 1.2
    assert all(0.1 < np.abs(weight).max() <= 0.2 for weight in others)
    assert babi.EncoderDecoder(50).get_weights()[0].std() < 0.1
