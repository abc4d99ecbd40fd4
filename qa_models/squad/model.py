"""The reader's network."""

from typing import Any

import keras
from keras import ops

from qa_models.network import Network
from qa_models.squad import layers
from qa_models.squad.config import SHAPE_FIELDS, SquadConfig
from qa_models.squad.layers.functions import Tensor, masked_softmax
from qa_models.squad.text.features import FEATURES

__all__ = ["MatchLSTMReader"]

_TEXTS = "context", "question"


@keras.saving.register_keras_serializable(package="qa_models")
class MatchLSTMReader(Network):
    """BiLSTMs, a Match-LSTM and an answer pointer, with the additions that `config` turns on.

    Word vectors are frozen, and stay outside the network.

    Args:
        config: The sizes and the additions.
        vector_size: The width of the word vectors.

    Call arguments:
        inputs: A dict. Sequences are padded on the right.
            "context", "question": word vectors, `(batch, tokens, vector_size)`.
            "context_mask", "question_mask": `(batch, tokens)`, false at padding.
            "context_features", "question_features": `(batch, tokens, 13)`, if `config.features`.

    Returns:
        Logits for the answer's first and last token: `(batch, 2, context)`. With
        `config.no_answer` there is one more class at the end, for no answer.

    Example:
        >>> from qa_models.squad import PRESETS
        >>> network = MatchLSTMReader(PRESETS["match-lstm"], vector_size=100)
        >>> network.compile("adamax")
        >>> network.fit(inputs, spans)  # spans: (batch, 2), inclusive  # doctest: +SKIP
    """

    def __init__(self, config: SquadConfig, vector_size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.config = config
        self.vector_size = vector_size
        units, form = config.units, {"plain": config.plain, "dtype": self.dtype_policy}

        def dense(units: int, activation: str | None = None) -> keras.layers.Dense:
            return keras.layers.Dense(units, activation, dtype=self.dtype_policy)

        # One mask serves all of an example's tokens, so an LSTM cannot fill in what was dropped.
        self.dropout = keras.layers.SpatialDropout1D(config.dropout, dtype=self.dtype_policy)
        if config.projection:
            self.projection = dense(config.projection)
        if config.align_words:
            self.aligner = layers.WordAligner(dtype=self.dtype_policy)
        self.question_encoder = layers.BiLSTM(units, **form)
        if config.conditioned:
            self.context_encoder = layers.ConditionedEncoder(units, **form)
        elif not config.share_encoder:
            self.context_encoder = layers.BiLSTM(units, **form)
        if config.product_attention:
            self.product_attention = layers.ProductAttention(dtype=self.dtype_policy)
        if config.stepwise_match:
            self.match = layers.MatchLSTM(
                units, config.attention_units, config.two_way, config.share_match, **form
            )
        else:
            self.match = layers.ParallelMatch(units, config.attention_units, **form)
        if config.self_attention:
            self.self_attention = layers.SelfAttention(
                config.attention_units or units, dtype=self.dtype_policy
            )
        self.top = [layers.BiLSTM(units, **form) for _ in range(config.top_layers)]
        if config.question_pointer:
            self.summary_scorer = dense(1)
            self.first_state = dense(units, "tanh")
        self.pointer = layers.AnswerPointer(units, config.share_pointer, dtype=self.dtype_policy)

    def get_config(self) -> dict[str, Any]:
        names = *SHAPE_FIELDS, "dropout"  # Not `plain`: the device picks the form.
        config = {name: getattr(self.config, name) for name in names}
        return {**super().get_config(), "config": config, "vector_size": self.vector_size}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "MatchLSTMReader":
        return cls(**{**config, "config": SquadConfig(**config["config"])})

    def build(self, input_shape: Any = None) -> None:
        """Makes the weights from the config alone, so that a new network has them at once."""
        if self.built:
            return
        config = self.config
        width = config.projection or self.vector_size
        if config.projection:
            self.projection.build((None, None, self.vector_size))
        if config.align_words:
            self.aligner.build((None, None, width))
            width = 2 * width + 1
        words = None, None, width + FEATURES * config.features
        states = None, None, 2 * config.units
        self.question_encoder.build(words)
        if not config.share_encoder:
            self.context_encoder.build(words)
            if config.twin_start:
                self._twin_the_encoders()
        if config.product_attention:
            self.product_attention.build(states)
        self.match.build(states, states)
        matched = states if config.two_way else (None, None, config.units)
        if config.self_attention:
            self.self_attention.build(matched)
        for layer in self.top:
            layer.build(matched)
            matched = states
        if config.question_pointer:
            self.summary_scorer.build(states)
            self.first_state.build(states[1:])
        self.pointer.build(matched)

    def _twin_the_encoders(self) -> None:
        """Makes a word's states alike in both texts, so that attention finds it from step one."""
        question, context = self.question_encoder, self.context_encoder
        twins = context.first if self.config.conditioned else (context.forward, context.backward)
        for twin, lstm in zip(twins, (question.forward, question.backward), strict=True):
            twin.set_weights(lstm.get_weights())

    def call(self, inputs: dict[str, Tensor], training: bool = False) -> Tensor:
        return self.read(inputs, training)[0]

    def read(self, inputs: dict[str, Tensor], training: bool = False) -> tuple[Tensor, Tensor]:
        """Returns the logits, and the Match-LSTM's attention: `(batch, context, question)`."""
        config = self.config
        masks = context_mask, question_mask = inputs["context_mask"], inputs["question_mask"]

        def drop(sequence: Tensor) -> Tensor:
            return self.dropout(sequence, training=training)

        context, question = self._words(inputs, training)
        question = self.question_encoder(question, question_mask)  # Hq
        if config.conditioned:
            context = self.context_encoder(context, question, *masks)  # Hc
        else:
            encoder = self.question_encoder if config.share_encoder else self.context_encoder
            context = encoder(context, context_mask)
        if config.product_attention:
            context = self.product_attention(context, question, question_mask)
        matched, attention = self.match(drop(context), drop(question), *masks)  # Hr
        if config.self_attention:
            matched = self.self_attention(matched, context_mask)
        for layer in self.top:
            above = layer(drop(matched), context_mask)
            matched = above + matched if above.shape[-1] == matched.shape[-1] else above

        state = None
        if config.question_pointer:
            weights = masked_softmax(self.summary_scorer(question)[:, :, 0], question_mask)
            state = self.first_state(ops.einsum("bq,bqu->bu", weights, question))
        logits = ops.cast(self.pointer(drop(matched), context_mask, state), "float32")
        if config.no_answer:
            # No answer's logit is always 0, which lets logits compare from passage to passage.
            logits = ops.pad(logits, [(0, 0), (0, 0), (0, 1)])
        return logits, attention

    def views(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """Returns what `explain` shows, of `(batch, context, question)` each.

        "attention" is the match layer's. "likeness" is the word aligner's scores, if there is one.
        """
        views = {"attention": self.read(inputs)[1]}
        if self.config.align_words:
            context, question = self._vectors(inputs)
            views["likeness"] = self.aligner.likeness(context, question) * context.shape[-1] ** 0.5
        return views

    def _words(self, inputs: dict[str, Tensor], training: bool) -> tuple[Tensor, Tensor]:
        """Returns what the first LSTMs read: one vector a token of the context and the question."""
        texts = self._vectors(inputs)
        if self.config.align_words:
            texts = self.aligner(*texts, inputs["context_mask"], inputs["question_mask"])
        texts = [self.dropout(text, training=training) for text in texts]
        if self.config.features:
            texts = [
                ops.concatenate([text, self._sized(inputs[f"{name}_features"], FEATURES)], axis=-1)
                for name, text in zip(_TEXTS, texts, strict=True)
            ]
        return texts[0], texts[1]

    def _vectors(self, inputs: dict[str, Tensor]) -> list[Tensor]:
        texts = [self._sized(inputs[name], self.vector_size) for name in _TEXTS]
        if self.config.projection:
            # Dense takes the gradient of one matrix far quicker than that of a batch of them.
            rows = [self.projection(ops.reshape(text, (-1, self.vector_size))) for text in texts]
            shapes = [(*ops.shape(text)[:2], self.config.projection) for text in texts]
            texts = list(map(ops.reshape, rows, shapes))
        return texts

    def _sized(self, given: Tensor, width: int) -> Tensor:
        """Casts an input, and makes its width static."""
        return ops.reshape(ops.cast(given, self.compute_dtype), (*ops.shape(given)[:2], width))
