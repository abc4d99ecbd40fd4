"""The names of each layer's own weights, in the order in which a file holds them.

Keras numbers a layer's weights and stores no names. So these are part of the run folder's format.
"""

# Keras's layers:
DENSE = "kernel", "bias"
LAYER_NORM = "gamma", "beta"
LSTM_CELL = "kernel", "recurrent_kernel", "bias"

ANSWER_POINTER = "big_v0", "big_v1", "wa0", "wa1", "ba0", "ba1", "v0", "v1"
SHARED_POINTER = ANSWER_POINTER[::2]
MATCH_DIRECTION = "wq", "wp", "wr", "bp", "w"
MINI_LM = "positions", "segments"
PARALLEL_MATCH = "wp", "wq", "u", "b"
PRODUCT_ATTENTION = "w", "u", "b"
REREADER = "lengths", "centre", "marks"
SELF_ATTENTION = "wq", "wk", "u", "b"
WORD_ALIGNER = ("scale",)
