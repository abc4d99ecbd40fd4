"""Accuracy, and the report's ordered precision and recall in both of its conventions."""

from collections.abc import Sequence
from statistics import fmean

from qa_models.babi.text.tokens import BOS, EOS, MARKERS

Tokens = Sequence[str]
_BOS, _EOS = MARKERS[BOS], MARKERS[EOS]


def precision_recall(
    prediction: Tokens, target: Tokens, *, count_eos: bool = False
) -> tuple[float, float]:
    """Returns the share of the prediction's positions, and of the target's, where the two agree.

    Args:
        prediction: The tokens between BOS and EOS.
        target: Likewise.
        count_eos: True for the convention of the report's worked example, where EOS is a token
            like any other. In that of its tables, precision leaves the prediction's EOS out, and
            recall pads the prediction with EOS.
    """
    predicted, wanted = [_BOS, *prediction], [_BOS, *target, _EOS]
    if count_eos:
        for_precision = for_recall = [*predicted, _EOS]
    else:
        for_precision, for_recall = predicted, predicted + [_EOS] * len(wanted)
    return (
        _agreements(for_precision, wanted) / len(for_precision),
        _agreements(for_recall, wanted) / len(wanted),
    )


def score(pairs: Sequence[tuple[Tokens, Tokens]]) -> dict[str, float]:
    """Returns means over `(prediction, target)` pairs, as in the tables. Accuracy is in percent."""
    precisions, recalls = zip(*(precision_recall(*pair) for pair in pairs), strict=True)
    return {
        "accuracy": 100 * sum(list(ours) == list(right) for ours, right in pairs) / len(pairs),
        "precision": fmean(precisions),
        "recall": fmean(recalls),
    }


def _agreements(first: Tokens, second: Tokens) -> int:
    return sum(a == b for a, b in zip(first, second, strict=False))
