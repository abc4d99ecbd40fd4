import numpy as np
import tensorflow as tf

from qa_models.squad.layers.gelu import gelu


def test_in_bfloat16_it_has_the_plain_forms_values_and_gradient():
    results = []
    for dtype in tf.bfloat16, tf.float32:
        x = tf.cast(tf.range(-48, 48)[None] / 8, dtype)
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = gelu(x)
        assert y.dtype == dtype
        results.append(tf.cast([y, tape.gradient(y, x, x)], tf.float32))
    np.testing.assert_allclose(*results, rtol=0.01, atol=1e-5)
