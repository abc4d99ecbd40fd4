"""Arrays -> logits, on ONNX Runtime or on Keras."""
