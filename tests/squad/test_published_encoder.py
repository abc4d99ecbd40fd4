"""Our MiniLM against the published models, whose outputs were recorded from `transformers`."""

import numpy as np
import pytest

from qa_models.encoders import pretrained
from qa_models.encoders.vector_files import read_tokenizer
from qa_models.inputs.hub import hub_file
from qa_models.squad import Rereader
from qa_models.squad.runtime.sentence_embedder import SentenceEmbedder

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("hub")]

ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
PAIR = "Who keeps the bees?", "The bees on the roof are kept by Ines Varga."
# fmt: off
LAST_STATES = [  # Each piece's eighth number.
    -0.032, 0.1571, 0.0293, -0.3942, -0.1462, -0.1184, -0.0429, -0.497, -0.1743, -0.2189,
    -0.4696, -0.0916, -0.3837, -0.094, -0.1275, 0.014, -0.3395, -0.3182, -0.2418, -0.3195,
    -0.0396,
]
# fmt: on
RELEVANCE = 7.1661


def test_the_keras_encoder_and_head_give_the_published_models_outputs():
    sizes, weights, shape = pretrained.read_encoder(ENCODER)
    weights.assign_to(network := Rereader(shape, sizes, units=4))
    encoded = read_tokenizer(hub_file(ENCODER, "tokenizer.json")).encode(*PAIR)
    pieces, segments = pretrained.read_table(ENCODER)[encoded.ids], np.array(encoded.type_ids)
    states = network.encoder(pieces[None], segments[None], np.ones((1, len(pieces)), bool))
    np.testing.assert_allclose(states[0, :, 7], LAST_STATES, atol=2e-4)
    relevance = network.head_score(network.head(states[:, 0])) / pretrained.HEAD_SCALE
    assert float(relevance[0, 0]) == pytest.approx(RELEVANCE, abs=1e-3)


def test_sentence_embeddings_in_int8_are_near_the_published_models():
    vectors = SentenceEmbedder().embed(
        [
            "How often is the filter changed?",
            "Replace the cartridge every six months.",
            "The ferry leaves at noon.",
        ]
    )
    np.testing.assert_allclose(vectors @ vectors[0], [1.0, 0.516, 0.093], atol=0.04)
