"""Logits -> answers and their scores. It imports no Keras."""
