"""Turns a packed batch into the inputs that the networks take, on the device that trains."""

import tensorflow as tf

from qa_models.encoders.vectors import PieceVectors, WordVectors
from qa_models.squad.text.features import GAIN
from qa_models.training.batches import Batch


class Unpacker:
    """Looks up vectors, and joins the features' two parts.

    The frozen table is a variable, so that every device has a copy. It belongs to no network, and
    so is in no checkpoint or saved model.
    """

    def __init__(self, vectors: WordVectors) -> None:
        if isinstance(vectors, PieceVectors):
            self._table = tf.Variable(vectors.table, trainable=False)

    def __call__(self, batch: Batch) -> Batch:
        inputs = dict(batch.inputs)
        for text in "context", "question", "piece":
            if f"{text}_traits" in inputs:
                traits = tf.cast(inputs.pop(f"{text}_traits"), tf.float32)
                features = tf.concat([inputs.pop(f"{text}_shared"), traits], axis=2)
                inputs[f"{text}_features"] = features * GAIN
            if f"{text}_counts" in inputs:
                inputs[text] = self._words(inputs.pop(f"{text}_ids"), inputs.pop(f"{text}_counts"))
        if "piece_ids" in inputs:
            mask = tf.cast(inputs["piece_mask"], tf.float32)
            inputs["pieces"] = self._rows(inputs["piece_ids"]) * mask[:, :, None]
        return batch._replace(inputs=inputs)

    def _words(self, ids: tf.Tensor, counts: tf.Tensor) -> tf.Tensor:
        """Returns the mean of each word's pieces, given how many each has: `(batch, tokens)`."""
        words = tf.size(counts)
        owners = tf.repeat(tf.range(words), tf.reshape(counts, [-1]))
        totals = tf.math.unsorted_segment_sum(self._rows(ids), owners, words)
        totals = tf.reshape(totals, (*tf.unstack(tf.shape(counts)), self._table.shape[1]))
        return totals / tf.cast(tf.maximum(counts, 1), tf.float32)[:, :, None]

    def _rows(self, ids: tf.Tensor) -> tf.Tensor:
        return tf.cast(tf.gather(self._table, ids), tf.float32)
