import subprocess
import sys

import numpy as np
import pytest

from qa_models.babi.answering.search import beam_search
from qa_models.babi.text.tokens import BOS, EOS

A, B = 2, 3
# The next token's probabilities, for BOS, EOS, A and B, by the token before.
NEXT = {BOS: [0, 0, 0.6, 0.4], EOS: [0, 1, 0, 0], A: [0, 0.4, 0.25, 0.35], B: [0, 0.9, 0.1, 0]}


class Chain:
    """A network that is a table."""

    def start(self, inputs):
        return {}, np.zeros((1, 1, 1))

    def decode(self, encoded, previous, state, step):
        probabilities = np.array([[NEXT[token] for token in row] for row in previous])
        return np.log(probabilities + 1e-30), state, None


@pytest.mark.parametrize(
    ("width", "expected"), [(1, {(A,): 0.6 * 0.4}), (2, {(B,): 0.4 * 0.9, (A,): 0.6 * 0.4})]
)
def test_a_wider_beam_finds_the_likelier_answer_that_greedy_decoding_misses(width, expected):
    (beam,) = beam_search(Chain(), {}, np.array([5]), width)
    assert [hypothesis.ids for hypothesis in beam] == list(expected)
    assert dict(beam) == pytest.approx(expected)


def test_encoding_and_decoding_import_neither_tensorflow_nor_the_training_loop():
    script = """
import sys, qa_models.babi.answering.answerer
sys.exit(" ".join({"tensorflow", "keras", "qa_models.training"} & set(sys.modules)) or None)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert result.returncode == 0, result.stderr
