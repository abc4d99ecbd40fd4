"""The graph of `layers.MatchLSTM`."""

from qa_models.squad.runtime.onnx_layers.builder import Value
from qa_models.squad.runtime.onnx_layers.functions import (
    Mask,
    join,
    lstm_step,
    masked_softmax,
    reverse_tokens,
    zeros,
)
from qa_models.storage import orders
from qa_models.storage.weights import Weights


def match_lstm(
    weights: Weights,
    context: Value,
    question: Value,
    context_mask: Mask,
    question_mask: Mask,
    two_way: bool,
) -> tuple[Value, Value]:
    """Returns `Hr`, and the directions' mean `alpha`."""
    directions = weights["directions"].all("__direction")
    states, alpha = _direction(directions[0], context, question, question_mask)
    if two_way:
        mirrored = reverse_tokens(context, context_mask)
        back_states, back_alpha = (
            reverse_tokens(output, context_mask)
            for output in _direction(directions[-1], mirrored, question, question_mask)
        )
        states, alpha = join(states, back_states), (alpha + back_alpha) * 0.5
    return states * context_mask.ones, alpha * context_mask.ones


def _direction(weights: Weights, context: Value, question: Value, mask: Mask) -> list[Value]:
    """Runs from left to right. Only what needs the last state is inside the loop."""
    own, lstm = weights.own(orders.MATCH_DIRECTION), weights["lstm"].own(orders.LSTM_CELL)
    graph, width = context.graph, len(own.wp)
    keys, values = question @ own.wq, question @ lstm.kernel[width:]

    body = graph.body()
    hr, cell, query, gates = (body.state() for _ in range(4))
    g = body.Tanh((query + hr @ own.wr).expand(1) + keys)  # (batch, question, size)
    alpha = masked_softmax((g @ own.w).expand(1), mask)  # (batch, 1, question)
    gates += (alpha @ values).reshape(0, -1) + hr @ lstm.recurrent_kernel
    hr, cell = lstm_step(gates, cell)

    zero = zeros(context, len(own.wr))
    _, _, *outputs = graph.Scan(
        zero,
        zero,
        context @ own.wp + own.bp,
        context @ lstm.kernel[:width] + lstm.bias,
        body=body.finish_body([hr, cell, hr, alpha.reshape(0, -1)]),
        num_scan_inputs=2,
        scan_input_axes=[1, 1],
        scan_output_axes=[1, 1],
        outputs=4,
    )
    return outputs
