import keras
import numpy as np
import pytest
import tensorflow as tf

from qa_models.storage.config import TrainingConfig
from qa_models.training.optimizer import Optimizer

_rng = np.random.default_rng(0)
START = [_rng.normal(size=shape).astype(np.float32) for shape in ((3, 2), (2,))]
GRADIENTS = [[_rng.normal(size=w.shape).astype(np.float32) for w in START] for _ in range(3)]
RATES = [(0.5, 0.5, 0.1), (0.3, 0.7, 0.5), (0.1, 0.9, 0.9)]


def optimize(gradients=GRADIENTS, **settings):
    weights = [keras.Variable(value) for value in START]
    optimizer = Optimizer(
        dict(zip(("kernel", "bias"), weights, strict=True)), TrainingConfig(**settings)
    )
    results = [
        optimizer.apply(
            tf.constant(1.0), [g * optimizer.loss_scale for g in step], tf.constant(rates)
        )
        for step, rates in zip(gradients, RATES, strict=False)
    ]
    return [weight.numpy() for weight in weights], optimizer, results


def test_sgd_clips_a_gradient_that_includes_l2_and_the_average_trails_it():
    weights, optimizer, results = optimize(
        optimizer="sgd", weight_decay=0.2, clip_value=1.0, average_decay=0.9
    )
    for index, w in enumerate(START):
        velocity, average = 0, w
        for gradients, (rate, momentum, decay) in zip(GRADIENTS, RATES, strict=True):
            velocity = momentum * velocity - rate * np.clip(gradients[index] + 0.2 * w, -1, 1)
            w = w + velocity
            average = decay * average + (1 - decay) * w
        np.testing.assert_allclose(weights[index], w, atol=1e-6)
        np.testing.assert_allclose(optimizer.averages[index], average, atol=1e-6)
    assert float(results[0][0]) == pytest.approx(1 + 0.1 * sum((w**2).sum() for w in START))


@pytest.mark.parametrize("rule", ["adam", "adamax"])
def test_adaptive_rules_decay_matrices_alone_and_clip_the_whole_norm(rule):
    weights, _, results = optimize(optimizer=rule, weight_decay=0.2, beta_2=0.9, clip_norm=0.5)
    norms = [np.sqrt(sum((g**2).sum() for g in step)) for step in GRADIENTS]
    for index, w in enumerate(START):
        m = v = 0
        for t, (step, norm, (rate, _, _)) in enumerate(
            zip(GRADIENTS, norms, RATES, strict=True), 1
        ):
            g = step[index] * min(1, 0.5 / norm)
            m = 0.9 * m + 0.1 * g
            v = 0.9 * v + 0.1 * g**2 if rule == "adam" else np.maximum(0.9 * v, abs(g))
            size = np.sqrt(v / (1 - 0.9**t)) if rule == "adam" else v
            w = w * (1 - rate * 0.2 * (w.ndim > 1)) - rate * m / (1 - 0.9**t) / size
        np.testing.assert_allclose(weights[index], w, atol=1e-4)
    assert [float(norm) for _, norm, _ in results] == pytest.approx(norms)


def test_a_float16_overflow_skips_the_step_and_halves_the_scale():
    overflow = [np.full_like(w, np.inf) for w in START]
    weights, optimizer, results = optimize([GRADIENTS[0], overflow], mixed_precision=True)
    expected, _, _ = optimize(GRADIENTS[:1])
    for weight, value in zip(weights, expected, strict=True):
        np.testing.assert_allclose(weight, value, atol=1e-6)
    assert float(optimizer.loss_scale) == pytest.approx(2**14, rel=0.01)
    assert results[1][2]
    assert not optimize([overflow])[2][0][2]  # In float32 it is a fault.


@pytest.mark.parametrize("rule", ["adam", "adamax"])
def test_each_slot_is_named_after_its_weight(rule):
    _, optimizer, _ = optimize(GRADIENTS[:1], optimizer=rule)
    for name, gradient in zip(("kernel", "bias"), GRADIENTS[0], strict=True):
        np.testing.assert_allclose(optimizer.variables[f"momentum/{name}"], 0.1 * gradient, 1e-5)
    assert len(optimizer.variables) == 2 + 2 * 2 + 1  # The counter and rate, slots, the loss scale.
