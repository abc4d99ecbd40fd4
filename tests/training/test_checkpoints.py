import io
import json

import keras
import numpy as np
import pytest

from qa_models.errors import InputError
from qa_models.training import checkpoints
from qa_models.training.checkpoints import Checkpoint


def as_bytes(checkpoint):
    buffer = io.BytesIO()
    checkpoint.write(buffer)
    return buffer.getvalue()


class TwoLayers(keras.Model):
    def __init__(self, order):
        super().__init__()
        for name in order:
            setattr(self, name, keras.layers.Dense(2, bias_initializer="random_normal"))
            getattr(self, name).build((None, 2))
        self.variables_by_name = lambda: checkpoints.named(self, self.variables)


def test_moving_a_layer_swaps_no_weights():
    saved, moved = TwoLayers(["first", "second"]), TwoLayers(["second", "first"])
    checkpoints.restore(moved.variables_by_name(), checkpoints.values(saved.variables_by_name()))
    np.testing.assert_array_equal(moved.first.kernel, saved.first.kernel)
    np.testing.assert_array_equal(moved.second.bias, saved.second.bias)


def test_a_renamed_layer_is_named_and_refused():
    saved = checkpoints.values(TwoLayers(["first", "second"]).variables_by_name())
    with pytest.raises(InputError, match="another network: they differ in other/bias"):
        checkpoints.restore(TwoLayers(["first", "other"]).variables_by_name(), saved)


def test_a_checkpoint_that_cannot_be_read_is_set_aside_and_never_deleted(tmp_path):
    folder = tmp_path / "checkpoints"
    folder.mkdir()
    for step in (1, 2):
        np.savez(
            folder / f"step-{step}.npz", names=["progress"], progress=json.dumps({"new": step})
        )
    unreadable = {path.read_bytes() for path in folder.iterdir()}
    assert checkpoints.latest(tmp_path) == b""
    for step in range(4):
        checkpoints.save(tmp_path, Checkpoint(checkpoints.Progress(steps_taken=step)))
    assert {path.read_bytes() for path in folder.glob("unread-*")} == unreadable


def test_no_flipped_bit_in_a_checkpoint_goes_unnoticed(tmp_path):
    arrays = {"a": np.arange(3.0), "b/c": np.ones((2, 2))}
    whole = as_bytes(Checkpoint(state=arrays, chosen={"a": arrays["a"]}))
    path = tmp_path / "checkpoints" / "step-1.npz"
    path.parent.mkdir()
    for place in range(len(whole)):
        flipped = bytearray(whole)
        flipped[place] ^= 1 << place % 8
        path.write_bytes(flipped)
        if content := checkpoints.latest(tmp_path):
            assert as_bytes(Checkpoint.read(content)) == whole
