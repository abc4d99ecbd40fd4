"""Text -> tokens -> features -> arrays. It imports no Keras."""
