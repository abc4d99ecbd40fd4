"""The reader's settings and presets. Importing this does not import TensorFlow."""

import dataclasses
from collections.abc import Iterator

from qa_models.errors import InputError
from qa_models.storage.config import TrainingConfig, setting

__all__ = ["DEFAULT_PRESET", "PRESETS", "SquadConfig"]


@dataclasses.dataclass(frozen=True, kw_only=True)
class SquadConfig(TrainingConfig):
    """A reader and its training. Every addition to the report's network is off by default."""

    variant: str = setting(
        "data",
        "1.1",
        "SQuAD's version. 2.0 adds questions that have no answer.",
        choices=("1.1", "2.0"),
        identity=False,  # The data's hashes tell the versions apart.
    )
    train_file: str | None = setting("data", None, "Your own training questions.", identity=False)
    dev_file: str | None = setting(
        "data", None, "Your own questions to score at the end.", identity=False
    )
    extra_file: str | None = setting(
        "data", None, "More questions to train on, never to validate on.", identity=False
    )
    whole_extra: bool = setting(
        "data", False, "Give the rereader --extra_file's passages as they are, and not cropped."
    )
    teacher: str | None = setting(
        "data",
        None,
        "A model whose logits to learn from: a Hugging Face question-answering model's name or "
        "folder, careful, or a reader's run folder. --extra_file then needs no answers.",
        identity=False,
    )
    teacher_weight: float = setting(
        "data", 0.5, "The teacher's share of a labelled question's target.", low=0, high=1
    )
    max_train_examples: int | None = setting(
        "data", None, "Train on this many questions at most.", low=1
    )
    vectors: str | None = setting(
        "network",
        None,
        "A Hugging Face model's name or folder, a GloVe or word2vec text file, or 'random'. "
        "Unset: sentence-transformers/all-MiniLM-L6-v2, or those of --init_from.",
        identity=False,
    )
    vector_size: int | None = setting(
        "network", None, "The vectors' width. Unset: their own.", low=1
    )

    units: int = setting("network", 150, "The size of each LSTM's state.", low=1)
    attention_units: int | None = setting(
        "network", None, "The match attention's size. Unset: units.", low=1
    )
    conditioned: bool = setting(
        "network", True, "Encode the context in the light of the question (step 2)."
    )
    two_way: bool = setting("network", True, "Run the Match-LSTM from the right too.")
    share_match: bool = setting("network", True, "Use the same weights in both match directions.")
    share_pointer: bool = setting(
        "network", False, "Use the same weights to point at the start and the end."
    )
    twin_start: bool = setting(
        "network", False, "Start both texts' first LSTMs from the same weights."
    )
    dropout: float = setting(
        "network", 0.0, "The share of each layer's inputs to drop.", low=0, high=0.99
    )

    projection: int | None = setting(
        "network", None, "Learn to project word vectors to this size.", low=1
    )
    features: bool = setting(
        "network", False, "Mark each word's shape, and whether the other text has it."
    )
    align_words: bool = setting(
        "network", False, "Give each word the other text's words that are like it."
    )
    share_encoder: bool = setting(
        "network", False, "Read the question and the context with one BiLSTM."
    )
    product_attention: bool = setting(
        "network", False, "Add products with the question to the match input."
    )
    stepwise_match: bool = setting(
        "network", True, "Let the match layer's attention see its last state, as the report does."
    )
    self_attention: bool = setting(
        "network", False, "Let the matched tokens attend over one another."
    )
    top_layers: int = setting(
        "network", 0, "BiLSTMs between the Match-LSTM and the pointer.", low=0
    )
    question_pointer: bool = setting(
        "network", False, "Start the pointer from a summary of the question."
    )
    no_answer: bool = setting(
        "network", False, "Let the reader point nowhere. Distractors turn this on."
    )
    distractors: float = setting(
        "data",
        0.0,
        "The share of training questions that get a wrong passage, to learn to point nowhere.",
        low=0,
        high=0.9,
    )
    search_distractors: float = setting(
        "data", 0.0, "The share of wrong passages that BM25 finds for the question.", low=0, high=1
    )
    joined_share: float = setting(
        "data", 0.0, "The share of passages to join to others that BM25 finds.", low=0, high=1
    )
    unanswerable_kept: float = setting(
        "data", 1.0, "The share of the unanswerable questions that an epoch draws.", low=0, high=1
    )
    restyle_share: float = setting(
        "data", 0.0, "The share of examples to rewrite as a manual or a forum post.", low=0, high=1
    )
    query_share: float = setting(
        "data", 0.0, "The share of questions to put in lower case or as keywords.", low=0, high=1
    )
    near_misses: float = setting(
        "data",
        0.0,
        "The share of questions to make unanswerable, by swapping a name or a number.",
        low=0,
        high=0.9,
    )

    crop_share: float = setting(
        "data", 0.0, "The share of batches to train on cropped.", low=0, high=1
    )
    crop_tokens: int = setting("data", 64, "The length of a cropped passage.", low=1)
    caseless_share: float = setting(
        "data", 0.0, "The share of training examples whose capitals are hidden.", low=0, high=1
    )

    reread: bool = setting(
        "network", False, "Train a transformer to reread what a small reader finds, as `careful`."
    )
    encoder: str | None = setting(
        "network",
        None,
        "The pretrained BERT encoder that rereads: a Hugging Face model's name or folder. "
        "Unset: cross-encoder/ms-marco-MiniLM-L12-v2, or that of --init_from.",
        identity=False,
    )
    skimmer: str | None = setting(
        "network",
        None,
        "The run folder of the small reader that skims. Unset: shipped, or that of --init_from.",
        identity=False,
    )
    reread_pieces: int = setting(
        "network", 112, "The word pieces in one rereading, with the question.", low=32, high=256
    )

    cut_context: int | None = setting(
        "data", None, "Read only this many of a passage's tokens.", low=1
    )
    max_answer_tokens: int = setting(
        "network", 15, "The longest answer to search for.", low=1, high=100
    )
    span_search: bool = setting(
        "network", True, "Choose the likeliest span, not each end on its own."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.share_encoder and self.conditioned:
            raise InputError("share_encoder and conditioned cannot both be on.")
        if not (self.stepwise_match or self.two_way):
            raise InputError("two_way can be off only with stepwise_match.")
        if self.distractors or self.near_misses or self.reread:
            object.__setattr__(self, "no_answer", True)

    def unused(self) -> Iterator[tuple[str, str]]:
        yield from super().unused()
        if self.train_file:
            yield "variant source data_dir", "with --train_file"
        if not (self.extra_file and self.reread):
            yield "whole_extra", "without --extra_file and --reread"
        if not self.teacher:
            yield "teacher_weight", "without --teacher"
        if not self.crop_share:
            yield "crop_tokens", "with --crop_share=0"
        if not (self.features or self.reread):
            yield "caseless_share", "without --features"
        if not self.two_way:
            yield "share_match", "with --notwo_way"
        if self.share_encoder:
            yield "twin_start", "with --share_encoder"
        if not self.stepwise_match:
            yield "share_match", "with --nostepwise_match"
        if not self.distractors:
            yield "search_distractors", "with --distractors=0"
        if self.reread:
            kept = set(SHAPE_FIELDS) - {"units", "reread"}
            yield " ".join([*kept, "dropout", "twin_start", "cut_context"]), "with --reread"
        elif not self.init_from:
            yield "encoder skimmer reread_pieces", "without --reread"
        if self.init_from:
            kept = {"twin_start", "vector_size", *SHAPE_FIELDS} - {"no_answer"}
            yield " ".join(kept), "with --init_from, whose network is kept"
        if self.distractors:
            yield "no_answer", "with --distractors, which turn it on"


# The fields that give the network its weights and their shapes, and that `init_from` takes over.
SHAPE_FIELDS = (
    "units",
    "attention_units",
    "conditioned",
    "two_way",
    "share_match",
    "share_pointer",
    "projection",
    "features",
    "align_words",
    "share_encoder",
    "product_attention",
    "stepwise_match",
    "self_attention",
    "top_layers",
    "question_pointer",
    "no_answer",
    "reread",
)

_MATCH_LSTM = SquadConfig(
    preset="match-lstm",
    dropout=0.4,
    optimizer="adamax",
    learning_rate=0.002,
    batch_size=30,
    epochs=10,
    clip_norm=5.0,
)
_FAST = SquadConfig(
    preset="fast",
    units=64,
    conditioned=False,
    projection=96,
    features=True,
    align_words=True,
    share_encoder=True,
    stepwise_match=False,
    self_attention=True,
    top_layers=1,
    question_pointer=True,
    no_answer=True,
    distractors=0.05,
    dropout=0.1,
    search_distractors=0.5,
    restyle_share=0.1,
    crop_share=0.9,
    crop_tokens=56,
    caseless_share=0.1,
    max_answer_tokens=30,
    batch_size=64,
    optimizer="muon",
    learning_rate=0.005,
    schedule="linear",
    warmup=0.02,
    beta_2=0.99,
    weight_decay=0.05,
    clip_norm=5.0,
    epochs=4,
)
_CAREFUL = SquadConfig(
    preset="careful",
    variant="2.0",
    reread=True,
    units=128,
    distractors=0.04,
    search_distractors=0.5,
    near_misses=0.04,
    unanswerable_kept=0.5,
    query_share=0.25,
    whole_extra=True,
    restyle_share=0.1,
    crop_share=0.85,
    crop_tokens=60,
    caseless_share=0.05,
    max_answer_tokens=30,
    batch_size=40,
    learning_rate=0.00013,
    schedule="linear",
    warmup=0.03,
    beta_2=0.99,
    weight_decay=0.01,
    clip_norm=1.0,
    epochs=1,
)

PRESETS = {
    config.preset: config
    for config in (
        dataclasses.replace(
            _MATCH_LSTM,
            preset="report",
            units=10,
            vector_size=100,
            cut_context=40,
            batch_size=10,
            max_train_examples=500,
        ),
        _MATCH_LSTM,
        _FAST,
        dataclasses.replace(
            _FAST,
            preset="best",
            variant="2.0",
            unanswerable_kept=0.6,
            distractors=0.08,
            restyle_share=0.15,
            crop_share=0.85,
            crop_tokens=60,
            dropout=0.15,
            learning_rate=0.004,
            weight_decay=0.1,
            epochs=10,
        ),
        _CAREFUL,
        dataclasses.replace(
            _FAST,
            preset="fine-tune",
            optimizer="adam",
            batch_size=32,
            learning_rate=0.0002,
            warmup=0.1,
            crop_share=0.0,
            epochs=3,
            min_steps=100,
        ),
    )
}
DEFAULT_PRESET = "fast"
