import keras
import numpy as np
import tensorflow as tf

from qa_models.squad.layers.elementwise import NORM_EPSILON, add_and_norm, gelu


def test_gelu_in_bfloat16_has_the_plain_forms_values_and_gradient():
    results = []
    for dtype in tf.bfloat16, tf.float32:
        x = tf.cast(tf.range(-48, 48)[None] / 8, dtype)
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = gelu(x)
        assert y.dtype == dtype
        results.append(tf.cast([y, tape.gradient(y, x, x)], tf.float32))
    np.testing.assert_allclose(*results, rtol=0.01, atol=1e-5)


def test_the_norm_in_bfloat16_has_the_plain_forms_values_and_gradients():
    numbers = np.random.default_rng(0).integers(-16, 16, (4, 3, 8)) / 8  # Exact in bfloat16.
    norm = keras.layers.LayerNormalization(epsilon=NORM_EPSILON)
    norm.build((None, 8))
    norm.set_weights(numbers[3, :2])
    results = []
    for dtype in tf.bfloat16, tf.float32:
        x, change, upstream = (tf.cast(part, dtype) for part in numbers[:3])
        with tf.GradientTape() as tape:
            tape.watch([x, change])
            y = add_and_norm(x, change, norm)
        gradients = tape.gradient(y, [x, change, norm.gamma.value, norm.beta.value], upstream)
        results.append(np.concatenate([np.ravel(tf.cast(g, tf.float32)) for g in [y, *gradients]]))
    np.testing.assert_allclose(*results, rtol=0.01, atol=1e-5)
