"""The graph of `MatchLSTMReader`."""

import numpy as np

from qa_models.squad.config import SquadConfig
from qa_models.squad.runtime.onnx_layers.answer_pointer import answer_pointer
from qa_models.squad.runtime.onnx_layers.bi_lstm import bi_lstm
from qa_models.squad.runtime.onnx_layers.builder import Graph
from qa_models.squad.runtime.onnx_layers.conditioned_encoder import conditioned_encoder
from qa_models.squad.runtime.onnx_layers.functions import Mask, dense, join, masked_softmax
from qa_models.squad.runtime.onnx_layers.match_lstm import match_lstm
from qa_models.squad.runtime.onnx_layers.parallel_match import parallel_match
from qa_models.squad.runtime.onnx_layers.product_attention import product_attention
from qa_models.squad.runtime.onnx_layers.self_attention import self_attention
from qa_models.squad.runtime.onnx_layers.word_aligner import word_aligner
from qa_models.squad.text.features import FEATURES
from qa_models.storage.weights import Weights

_TEXTS = "context", "question"
_PAIRS = "batch", "context", "question"


def reader(weights: Weights, config: SquadConfig, vector_size: int) -> bytes:
    """Returns the content of an `.onnx` file with the network's inputs and its `outputs`."""
    # Keras files a model's layer under its attribute's name if that sorts before "layers". It
    # files the others under "layers", by their class and in the order in which they were made.
    layers = weights["layers"]
    lstms, denses = iter(layers.all("bi_lstm")), iter(layers.all("dense"))
    graph, outputs = Graph(), {}

    texts = [graph.input(name, np.float32, ("batch", name, vector_size)) for name in _TEXTS]
    masks = [Mask.of(graph.input(f"{name}_mask", bool, ("batch", name))) for name in _TEXTS]
    context_mask, question_mask = masks
    if config.projection:
        projection = next(denses)
        texts = [dense(text, projection) for text in texts]
    if config.align_words:
        *texts, likeness = word_aligner(weights["aligner"], texts[0], texts[1], *masks)
        outputs["likeness"] = likeness, _PAIRS
    if config.features:
        texts = [
            join(text, graph.input(f"{name}_features", np.float32, ("batch", name, FEATURES)))
            for name, text in zip(_TEXTS, texts, strict=True)
        ]

    question_encoder = next(lstms)
    context, question = texts[0], bi_lstm(question_encoder, texts[1], question_mask)
    if config.conditioned:
        context = conditioned_encoder(weights["context_encoder"], context, question, *masks)
    else:
        encoder = question_encoder if config.share_encoder else weights["context_encoder"]
        context = bi_lstm(encoder, context, context_mask)
    if config.product_attention:
        context = product_attention(layers["product_attention"], context, question, question_mask)
    if config.stepwise_match:
        matched, alpha = match_lstm(
            layers["match_lstm"], context, question, context_mask, question_mask, config.two_way
        )
    else:
        matched, alpha = parallel_match(layers["parallel_match"], context, question, *masks)
    if config.self_attention:
        matched = self_attention(layers["self_attention"], matched, context_mask)
    for depth, layer in enumerate(lstms):
        above = bi_lstm(layer, matched, context_mask)
        matched = above + matched if depth or config.two_way else above

    state = None
    if config.question_pointer:
        scores = dense(question, next(denses)).transpose(0, 2, 1)
        summary = (masked_softmax(scores, question_mask) @ question).reshape(0, -1)
        state = graph.Tanh(dense(summary, weights["first_state"]))
    logits = answer_pointer(
        layers["answer_pointer"], matched, context_mask, state, config.share_pointer
    )
    if config.no_answer:
        logits = graph.Pad(logits, [0, 0, 0, 0, 0, 1])
    return graph.finish(
        {"logits": (logits, ("batch", 2, "classes")), "attention": (alpha, _PAIRS), **outputs}
    )
