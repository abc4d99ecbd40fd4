"""From tokens to the network's inputs. Training, evaluating and answering all pass through here."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qa_models.encoders.vectors import WordVectors
from qa_models.squad.text.features import FEATURES, Text, describe, relate
from qa_models.squad.text.tokens import tokenize

Arrays = dict[str, np.ndarray]  # A network's inputs or outputs, by name.


class EncodedPair(NamedTuple):
    """A question and a passage, or some of a passage's tokens, with their features."""

    context: list[str]
    context_features: np.ndarray
    question: list[str]
    question_features: np.ndarray

    def part(self, places: np.ndarray) -> "EncodedPair":
        """Returns the pair with only these tokens of its context."""
        words = [self.context[place] for place in places]
        return self._replace(context=words, context_features=self.context_features[places])


def read_question(question: str) -> Text:
    """Returns the `Text` of a whole question."""
    return describe(tokenize(question))


def pair(context: Text, question: Text) -> EncodedPair:
    return EncodedPair(
        context.words, relate(context, question), question.words, relate(question, context)
    )


def to_inputs(
    pairs: Sequence[EncodedPair], vectors: WordVectors, question_length: int | None = None
) -> dict[str, np.ndarray]:
    """Pads texts to the longest, or questions to `question_length`, and looks up vectors."""
    inputs: dict[str, np.ndarray] = {}
    context_length = max(len(one.context) for one in pairs)
    question_length = question_length or max(len(one.question) for one in pairs)
    for name, length in (("context", context_length), ("question", question_length)):
        embedded = np.zeros((len(pairs), length, vectors.width), np.float32)
        features = np.zeros((len(pairs), length, FEATURES), np.float32)
        mask = np.zeros((len(pairs), length), bool)
        for row, one in enumerate(pairs):
            words = getattr(one, name)
            embedded[row, : len(words)] = vectors.embed(words)
            features[row, : len(words)] = getattr(one, f"{name}_features")
            mask[row, : len(words)] = True
        inputs |= {name: embedded, f"{name}_features": features, f"{name}_mask": mask}
    return inputs
