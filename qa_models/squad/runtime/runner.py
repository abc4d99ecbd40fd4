"""Runs a stored network, from NumPy to NumPy, on ONNX Runtime or on Keras."""

from __future__ import annotations

import functools
import os
import shutil
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from qa_models import backend
from qa_models.squad.text.encoding import Arrays
from qa_models.storage import networks

if TYPE_CHECKING:
    import keras

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_SEEN = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
CORES = min(_SEEN, 8)  # More would not help, and a container sees all the cores of its host.
_CORES_A_CALL = min(CORES, 4)  # For a large graph, when it has one thing to do.
_LARGE_BYTES = 10**7  # A smaller graph's steps are too short to share out.


class Runtime:
    """One network. It runs on ONNX Runtime for as long as `network` has the stored weights.

    Once they differ, as after a `fit`, Keras answers, so answers never come from stale weights.

    Args:
        file: The stored network: `.keras`, packed `.npz` or `.onnx`. None if `network` is set.
        graph: Its ONNX graph, or None to run on Keras from the start.
    """

    def __init__(self, file: Path | None, graph: bytes | Path | None) -> None:
        self.file, self._graph = file, graph
        size = graph.stat().st_size if isinstance(graph, Path) else len(graph or b"")
        self._cores = _CORES_A_CALL if size > _LARGE_BYTES else 1
        self._session = None if graph is None else open_session(graph, self._cores)
        self._worker = threading.local()  # In a thread of `map`, it has the session for one core.
        self._has_changed: Callable[[], bool] = lambda: False

    @classmethod
    def of(cls, network: keras.Model) -> Runtime:
        """Returns a runtime for a network that is in memory."""
        runtime = cls(None, None)
        runtime.network = network
        return runtime

    @functools.cached_property
    def network(self) -> keras.Model:
        """The Keras model."""
        assert self.file is not None
        backend.start()
        from qa_models.squad.model import MatchLSTMReader
        from qa_models.squad.rereader import Rereader
        from qa_models.squad.runtime.keras_forward import watch

        network = networks.load(self.file, (MatchLSTMReader, Rereader))
        if self._session is not None:
            self._has_changed = watch(network)
        return network

    @property
    def on_keras(self) -> bool:
        """Whether Keras does the answering."""
        return self._session is None or self._has_changed()

    def __call__(self, inputs: Arrays, views: bool = False) -> Arrays:
        """Returns "logits" and, with `views`, what the network's `views` gives."""
        if self.on_keras:
            return self._keras(inputs, views)
        session: Any = getattr(self._worker, "session", self._session)
        names = [one.name for one in session.get_outputs()] if views else ["logits"]
        wanted = {one.name: inputs[one.name] for one in session.get_inputs()}
        return dict(zip(names, session.run(names, wanted), strict=True))

    def map(self, work: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
        """Does work that calls this runtime, on every core. Keras spreads each call itself."""
        items = list(items)
        if len(items) <= 1 or self.on_keras:
            return list(map(work, items))
        given = self._worker, "session", self._one_core_session
        with ThreadPoolExecutor(CORES, initializer=setattr, initargs=given) as pool:
            return list(pool.map(work, items))

    def save(self, stem: Path) -> Path:
        """Writes the weights that answer now, and returns their file: `stem` with a suffix."""
        if self.file is not None and not self.on_keras:
            return shutil.copyfile(self.file, stem.with_suffix(self.file.suffix))
        from qa_models.network import save_network

        save_network(self.network, path := stem.with_suffix(".keras"))
        return path

    @functools.cached_property
    def _one_core_session(self) -> Any:
        assert self._graph is not None
        return self._session if self._cores == 1 else open_session(self._graph)

    @functools.cached_property
    def _keras(self) -> Callable[[Arrays, bool], Arrays]:
        network = self.network
        from qa_models.squad.runtime.keras_forward import KerasForward

        return KerasForward(network)


def open_session(graph: bytes | Path, cores: int = 1) -> Any:
    """Returns an `onnxruntime.InferenceSession` on the CPU, whose calls each take `cores`."""
    # Its official builds report to Microsoft unless told not to. The variable is read on import.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cores
    options.enable_mem_pattern = False  # It plans for each shape, and ours seldom come again.
    options.log_severity_level = 3  # Errors only.
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
