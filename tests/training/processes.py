"""Real processes that train the toy job. They fork from one that has imported TensorFlow."""

import json
import logging
import multiprocessing
import os
import socket
import sys
import time

from qa_models.errors import InputError

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.training.toy"])
_PATIENCE = 240  # Seconds. Only a hang reaches it.


class Process:
    """Runs `train(*args, **settings)`, with its log in a file, as a command would."""

    def __init__(self, log, train, *args, cpus=1, tf_config=None, **settings):
        self._log = log
        log.touch()
        self._process = _CONTEXT.Process(
            target=_main, args=(log, cpus, tf_config, train, args, settings), daemon=True
        )
        self._process.start()
        self.pid = self._process.pid

    @property
    def log(self):
        return self._log.read_text()

    def wait_for(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            assert self._process.is_alive() and time.monotonic() < deadline, self.log
            time.sleep(0.005)

    def exit_code(self):
        self._process.join(_PATIENCE)
        assert not self._process.is_alive(), self.log
        return self._process.exitcode

    def metrics(self):
        assert self.exit_code() == 0, self.log
        return json.loads(self.log.splitlines()[-1])

    def kill(self):
        self._process.kill()
        self._process.join()


def cluster():
    """Returns a `TF_CONFIG` for each of two workers on loopback."""
    with socket.socket() as first, socket.socket() as second:
        first.bind(("127.0.0.1", 0))
        second.bind(("127.0.0.1", 0))
        workers = [f"127.0.0.1:{each.getsockname()[1]}" for each in (first, second)]
    return [
        {"cluster": {"worker": workers}, "task": {"type": "worker", "index": index}}
        for index in range(2)
    ]


def _main(log, cpus, tf_config, train, args, settings):
    import tensorflow as tf

    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), 2)
    logging.basicConfig(level=logging.INFO, format="%(message)s", force=True)
    if tf_config:
        os.environ["TF_CONFIG"] = json.dumps(tf_config)
    (cpu,) = tf.config.list_physical_devices("CPU")
    tf.config.set_visible_devices([], "GPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * cpus)
    try:
        print("\n" + json.dumps(train(*args, **settings)), file=sys.stderr)
    except InputError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
