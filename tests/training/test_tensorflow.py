import os
import subprocess
import sys

import pytest
import tensorflow as tf

from qa_models import backend
from qa_models.cli import quiet


@pytest.mark.slow
def test_a_commands_start_is_silent_and_leaves_standard_error_working():
    code = (
        "import os; from qa_models import backend; from qa_models.cli.main import main;"
        "main(['--help']); backend.start();"
        "import tensorflow as tf; tf.ones(2) + 1; os.write(2, b'heard')"
    )
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    environment["CUDA_VISIBLE_DEVICES"] = "-1"
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert done.stderr == b"heard"


@pytest.mark.parametrize(("level", "shown"), [("2", ""), ("0", "Cannot dlopen libcudart")])
def test_tensorflows_reasons_show_at_the_level_that_the_warning_names(
    monkeypatch, capfd, level, shown
):
    monkeypatch.setenv("TF_CPP_MIN_LOG_LEVEL", level)
    with quiet.native_output_hidden():
        os.write(2, b"Cannot dlopen libcudart")
    assert capfd.readouterr().err == shown


@pytest.mark.parametrize(
    ("visible", "platform", "advice"),
    [("0", "linux", ["and-cuda"]), ("0", "win32", ["WSL2"]), ("-1", "linux", [])],
)
def test_a_driver_without_a_gpu_is_shouted_about(monkeypatch, caplog, visible, platform, advice):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    monkeypatch.setattr("shutil.which", lambda name: f"/usr/bin/{name}")
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: [])
    monkeypatch.setattr("sys.platform", platform)
    backend.start.__wrapped__()
    assert ("SEES NO GPU" in caplog.text) == bool(advice)
    assert [word for word in ("and-cuda", "WSL2") if word in caplog.text] == advice
