import os
import subprocess
import sys

import pytest
import tensorflow as tf

from qa_models import backend


def test_starting_is_silent_and_leaves_standard_error_working():
    code = (
        "import os; from qa_models.training import backend; backend.start();"
        "import tensorflow as tf; tf.ones(2) + 1; os.write(2, b'heard')"
    )
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    environment["CUDA_VISIBLE_DEVICES"] = "-1"
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert done.stderr == b"heard"


@pytest.mark.parametrize(("visible", "warned"), [("0", True), ("-1", False)])
def test_a_driver_without_a_gpu_is_shouted_about(monkeypatch, caplog, visible, warned):
    def no_gpu(kind):
        os.write(2, b"Cannot dlopen libcudart\n")
        return []

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    monkeypatch.setattr("shutil.which", lambda name: f"/usr/bin/{name}")
    monkeypatch.setattr(tf.config, "list_physical_devices", no_gpu)
    backend.start.__wrapped__()
    assert ("SEES NO GPU" in caplog.text) == ("libcudart" in caplog.text) == warned
