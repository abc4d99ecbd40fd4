"""The readers as ONNX graphs, built from their stored weights without Keras.

Each layer's graph form is in the module of the same name as its Keras form in `layers`.
"""
