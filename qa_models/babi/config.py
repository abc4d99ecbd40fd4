"""The settings of a bAbI run, and the presets. Importing this does not import TensorFlow."""

import dataclasses
import numbers
from collections.abc import Iterator
from typing import Any

from qa_models.errors import InputError
from qa_models.storage.config import TrainingConfig, setting

VARIANTS = ("en", "en-10k", "en-valid", "en-valid-10k", "hn", "hn-10k", "shuffled", "shuffled-10k")
_TASKS = range(1, 21)

# The fields that are also arguments of `EncoderDecoder`, and that `init_from` takes over.
_NETWORK_FIELDS = (
    "attention",
    "unit",
    "layers",
    "embedding_size",
    "hidden_size",
    "one_hot",
    "step_context",
    "hops",
    "heads",
    "roles",
    "cell_size",
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class BabiConfig(TrainingConfig):
    """Everything that decides a bAbI run. Each field is also a flag of `train-babi`."""

    task: str = setting("data", "1", "A task from 1 to 20, or 1,2,3 or all for one joint model.")
    variant: str = setting("data", "en", "The data set's language and size.", choices=VARIANTS)
    objective: str = setting(
        "data",
        "answer",
        "Answer the question, or write the input backwards.",
        choices=("answer", "reverse"),
    )
    train_file: str | None = setting(
        "data", None, "Your own stories, in place of a task.", identity=False
    )
    test_file: str | None = setting(
        "data", None, "Your own stories to score at the end.", identity=False
    )
    validation_share: float = setting(
        "data",
        0.0,
        "The share of training stories held out. 0 plots test scores instead.",
        low=0,
        high=0.5,
    )
    score_test: bool = setting(
        "data", True, "Score the test file. Turn it off while choosing settings."
    )
    solved_accuracy: float = setting(
        "run",
        100.0,
        "The validation accuracy that counts as solved, and stops training.",
        low=0,
        high=100,
    )
    solved_score: float = setting(
        "run", 0.99, "The mean score of the right answers that it takes as well.", low=0, high=1
    )

    encoder: str = setting(
        "network",
        "words",
        "Read the input as one run of words, each sentence alone, or the sentences in several "
        "hops with a memory. Reversing reads words.",
        choices=("words", "sentences", "memory"),
    )
    attention: bool = setting("network", False, "Let the decoder attend over the encoder's states.")
    normalize_attention: bool = setting(
        "network",
        False,
        "Make the attention's weights sum to 1, and sharpen its gates on long stories.",
    )
    unit: str = setting("network", "gru", "The recurrent unit.", choices=("gru", "plain"))
    layers: int = setting("network", 1, "Recurrent layers on each side.", low=1)
    embedding_size: int = setting("network", 10, "The width of a word's vector.", low=1)
    hidden_size: int = setting("network", 40, "The width of a recurrent state.", low=1)
    one_hot: bool = setting(
        "network", False, "Use fixed one-hot vectors in place of learned embeddings."
    )
    step_context: bool = setting("network", True, "Give the context to every step of the decoder.")
    hops: int = setting("network", 4, "The memory's passes over the story.", low=1)
    heads: int = setting("network", 4, "The memory's gates in each direction.", low=1)
    roles: int = setting(
        "network", 4, "How many words of a sentence a hop can read and write.", low=1
    )
    cell_size: int = setting("network", 8, "The width of a word's memory cell.", low=1)
    hide_names: float = setting(
        "data",
        0.0,
        "The share of training examples whose names the memory reads as blanks.",
        low=0,
        high=1,
    )
    phrases: bool = setting(
        "data", False, "Let the memory read a name of two words as one token, with one cell."
    )
    forms: bool = setting(
        "data",
        False,
        "Keep the forms of the training sentences, and give no answer outside them.",
        identity=False,
    )
    vectors: str = setting(
        "network",
        "random",
        "Start the embeddings from a Hugging Face model, or a GloVe or word2vec text file.",
        identity=False,
    )
    capped: bool = setting(
        "network",
        False,
        "Stop decoding after 5 tokens, or 50 when reversing. Else stop at the length of the "
        "longest training answer, or of the input.",
    )

    def __post_init__(self) -> None:
        """Spells `task` one way, and raises `InputError` for settings that cannot go together."""
        if isinstance(self.task, numbers.Integral):
            object.__setattr__(self, "task", str(self.task))
        super().__post_init__()
        tasks = self.tasks
        spelling = "all" if len(tasks) == len(_TASKS) else ",".join(map(str, tasks))
        object.__setattr__(self, "task", spelling)
        if not self.validation_share and (self.keep_best or self.restarts > 1):
            raise InputError("keep_best and restarts choose by validation: set validation_share.")
        if self.reads == "sentences" and not self.attention:
            raise InputError("encoder=sentences needs attention, or the story goes unread.")
        if self.encoder == "memory" and (self.attention or self.objective == "reverse"):
            raise InputError(
                "The memory goes with neither attention nor reversing: use --preset=attention."
            )
        if self.encoder == "memory" and self.hidden_size % (2 * self.heads):
            raise InputError(f"hidden_size must be a multiple of twice heads, {2 * self.heads}.")
        if self.vectors != "random" and (self.one_hot or self.init_from):
            other = "one_hot" if self.one_hot else "init_from"
            raise InputError(f"vectors and {other} both set the embeddings: give only one.")

    def unused(self) -> Iterator[tuple[str, str]]:
        yield from super().unused()
        if self.train_file:
            yield "task variant source data_dir", "with --train_file"
        if not self.score_test:
            yield "test_file", "with --noscore_test"
        if not self.keep_best and self.restarts == 1:
            yield "solved_accuracy solved_score", "without --keep_best or --restarts"
        if self.encoder != "memory":
            yield "hops heads roles cell_size hide_names phrases", "without --encoder=memory"
        if not self.attention or self.objective == "reverse":
            yield "normalize_attention", "without --attention, or when reversing"
        if self.reads == "words":
            yield "forms", "with --encoder=words, or when reversing"
        if self.one_hot:
            yield "embedding_size", "with --one_hot"
        if self.init_from:
            yield " ".join(self.network), "with --init_from, whose network is kept"

    @property
    def tasks(self) -> tuple[int, ...]:
        """The numbers that `task` names, in order."""
        if self.task.strip().lower() == "all":
            return tuple(_TASKS)
        parts = [part.strip() for part in self.task.split(",")]
        if not all(part.isdecimal() and int(part) in _TASKS for part in parts):
            raise InputError(
                f"task must be a number from 1 to 20, several with commas, or all: {self.task!r}."
            )
        return tuple(sorted({int(part) for part in parts}))

    @property
    def reads(self) -> str:
        """The encoder in use: a sentence's vector does not keep the words to reverse."""
        return "words" if self.objective == "reverse" else self.encoder

    @property
    def network(self) -> dict[str, Any]:
        """The fields that shape the network, as arguments for `EncoderDecoder`."""
        return {name: getattr(self, name) for name in _NETWORK_FIELDS} | {
            "encoder": self.reads,
            "normalize_attention": self.normalize_attention and self.objective == "answer",
        }


_BASELINE = BabiConfig(
    preset="baseline",
    capped=True,
    epochs=50,
    batch_size=10,
    optimizer="sgd",
    learning_rate=0.5,
    final_learning_rate=0.001,
    schedule="linear",
    momentum=0.5,
    final_momentum=0.9,
    momentum_schedule="linear",
    schedule_by_epoch=True,
    weight_decay=0.001,
    clip_value=1.0,
)
_OPTIMAL = dataclasses.replace(
    _BASELINE, preset="optimal", layers=2, embedding_size=40, hidden_size=80
)
_ATTENTION = BabiConfig(
    preset="attention",
    encoder="sentences",
    attention=True,
    normalize_attention=True,
    forms=True,
    embedding_size=40,
    hidden_size=80,
    validation_share=0.1,
    keep_best=True,
    solved_score=0.999,  # A model that stops at 0.99 may lose a fact in a long story.
    epochs=40,
    batch_size=32,
    optimizer="adam",
    learning_rate=0.005,
    schedule="cosine",
    warmup=0.05,
    weight_decay=0.01,
    clip_norm=1.0,
)
_MEMORY = dataclasses.replace(
    _ATTENTION,
    preset="memory",
    encoder="memory",
    attention=False,
    normalize_attention=False,
    embedding_size=16,
    hidden_size=32,
    hide_names=0.8,
    phrases=True,
    epochs=50,
    score_every=2,
    optimizer="muon",
    beta_2=0.98,
    weight_decay=0.1,
)

PRESETS: dict[str, BabiConfig] = {
    config.preset: config
    for config in (
        _BASELINE,
        _OPTIMAL,
        dataclasses.replace(_OPTIMAL, preset="bow", one_hot=True),
        dataclasses.replace(_OPTIMAL, preset="no-context", step_context=False),
        _ATTENTION,
        _MEMORY,
        dataclasses.replace(
            _MEMORY,
            preset="joint",
            task="all",
            embedding_size=24,
            hidden_size=64,
            hops=5,
            epochs=30,
            solved_score=0.99,
            weight_decay=0.05,
        ),
    )
}
DEFAULT_PRESET = "attention"
