"""What can be checked of a GPU's training graph without a GPU."""

import dataclasses

import keras
import pytest
import tensorflow as tf
from tensorflow.python.framework import kernels

from qa_models import babi, squad
from qa_models.squad.layers import fused_lstm
from qa_models.training import job
from qa_models.training.step import Learner

FLOATS = {tf.float16.as_datatype_enum, tf.float32.as_datatype_enum}


class Traced(Exception):
    """Carries a run's training graph out, before any step is taken."""


def training_graph(package, preset, folder, monkeypatch, **changes):
    def stop(learner, *_):
        raise Traced(learner.graph.graph.as_graph_def())

    monkeypatch.setattr(Learner, "train", stop)
    config = dataclasses.replace(package.PRESETS[preset], source="sample", **changes)
    with pytest.raises(Traced) as caught:
        package.train(config, folder)
    return caught.value.args[0]


def nodes_outside_xla(nodes, functions):
    for node in nodes:
        values = node.attr.values()
        for name in (f.name for value in values for f in (value.func, *value.list.func) if f.name):
            if not functions[name].attr["_XlaMustCompile"].b:
                yield from nodes_outside_xla(functions[name].node_def, functions)
        yield node


def float_ops_without_a_gpu_kernel(graph):
    functions = {function.signature.name: function for function in graph.library.function}
    missing = set()
    for node in nodes_outside_xla(graph.node, functions):
        types = {name: value.type for name, value in node.attr.items() if value.type}
        if FLOATS & set(types.values()) and not any(
            kernel.device_type in ("GPU", "DEFAULT")
            and all(
                types[rule.name] in rule.allowed_values.list.type
                for rule in kernel.constraint
                if rule.name in types
            )
            for kernel in kernels.get_registered_kernels_for_op(node.op).kernel
        ):
            missing.add(node.op)
    return missing


needs_cuda_build = pytest.mark.skipif(
    not tf.test.is_built_with_cuda(), reason="this build of TensorFlow has no GPU kernels"
)


@needs_cuda_build
def test_the_check_finds_a_cpu_only_op_inside_a_loop():
    @tf.function(autograph=False)
    def rounds(x):
        return tf.while_loop(lambda x: x[0, 0] > 2, lambda x: [tf.linalg.sqrtm(x)], [x])

    graph = rounds.get_concrete_function(tf.TensorSpec([2, 2], tf.float32)).graph.as_graph_def()
    assert float_ops_without_a_gpu_kernel(graph) == {"MatrixSquareRoot"}


@needs_cuda_build
@pytest.mark.parametrize(
    ("package", "preset", "mixed"),
    [(babi, "memory", False), (squad, "match-lstm", False), (squad, "fast", True)],
    ids=["memory", "match-lstm", "fast in float16"],
)
@pytest.mark.slow
def test_every_float_op_outside_xla_has_a_gpu_kernel(package, preset, mixed, tmp_path, monkeypatch):
    # The other bAbI presets compile their whole step, which their own tests run.
    monkeypatch.setattr(fused_lstm, "wins", lambda dtype: False)
    monkeypatch.setattr(job, "_half_precision", lambda: "mixed_float16")
    graph = training_graph(package, preset, tmp_path, monkeypatch, mixed_precision=mixed)
    assert not float_ops_without_a_gpu_kernel(graph)


@pytest.mark.parametrize("preset", ["match-lstm", "fast"])
def test_the_readers_lstms_meet_cudnns_conditions(preset):
    network = squad.MatchLSTMReader(squad.PRESETS[preset], 8)
    lstms = [layer for layer in network._flatten_layers() if isinstance(layer, keras.layers.LSTM)]
    assert lstms
    for lstm in lstms:
        config = lstm.get_config()
        assert (config["activation"], config["recurrent_activation"]) == ("tanh", "sigmoid")
        assert config["use_bias"] and not (config["unroll"] or config["recurrent_dropout"])
