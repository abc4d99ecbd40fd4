"""Hands a bAbI network and its data to the training loop."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from qa_models.answerer import Pair
from qa_models.babi.answering import evaluation, metrics, showcase
from qa_models.babi.answering.answerer import BabiAnswerer
from qa_models.babi.config import BabiConfig
from qa_models.babi.data.sources import StorySplits, load_data
from qa_models.babi.model import EncoderDecoder
from qa_models.babi.text import tokens
from qa_models.babi.text.forms import Forms
from qa_models.babi.text.layouts import LAYOUTS
from qa_models.babi.text.limits import check_examples
from qa_models.babi.text.phrases import find_phrases
from qa_models.babi.text.stories import Story
from qa_models.babi.text.tokens import MARKERS, Vocabulary
from qa_models.babi.training import pipeline
from qa_models.babi.training.lessons import learn_forms
from qa_models.encoders.vectors import WordVectors, open_vectors
from qa_models.errors import InputError
from qa_models.storage import shipped
from qa_models.storage.runs import SavedRun
from qa_models.training.job import Evaluation, Job

_SAMPLES = 8
_PICTURES = 2
_FAR_FROM_SOLVED = 80.0  # Percent right on validation.


class BabiJob(Job[BabiConfig]):
    """A bAbI config with its stories, which are those that it names unless `data` is given."""

    name = "babi"
    kind = EncoderDecoder

    def __init__(self, config: BabiConfig, data: StorySplits | None = None) -> None:
        start = None
        if config.init_from is not None:
            start = shipped.find_run(config.init_from)
            config = _shaped_like(config, start)
        self._data = data = data or load_data(config)
        if "validation" not in data.splits:
            config = dataclasses.replace(config, keep_best=False, restarts=1)
        super().__init__(config, data.source, {s: data.examples(s) for s in data.splits}, start)
        if config.train_file or config.test_file:
            check_examples(self.splits, config)
        self._vectors = None
        if config.vectors != "random":
            self._vectors = open_vectors(config.vectors, config.embedding_size)
            self.hashes["vectors"] = self._vectors.fingerprint
        if not config.validation_share and "test" in self.splits:
            self.watched = ["test"]
        self.scored = list(self.splits)
        if start and config.test_file and "test" in self.splits:
            self.compared = ["test"]
        self.private = bool(config.train_file or config.test_file or start)
        self.jit_compile = not config.plain and LAYOUTS[config.reads].compiled
        self._answerer: BabiAnswerer | None = None
        self._examples: tuple[Pair, ...] = ()
        self._held_out: dict[str, Sequence[Story]] = {}

    @functools.cached_property
    def vocabulary(self) -> Vocabulary:
        """The training stories' tokens, after those of the run that it starts from."""
        return self._training.vocabulary_with_names()

    @functools.cached_property
    def _training(self) -> pipeline.StoryBatches:
        tasks = self._data.splits["train"].values()
        known = None if self.start is None else Vocabulary.load(self.start.folder)
        vocabulary = pipeline.build_vocabulary(self.splits["train"], known)
        if self.config.phrases and LAYOUTS[self.config.reads].has_cells:
            vocabulary = vocabulary.extended(set().union(*map(find_phrases, tasks)), [])
        return pipeline.StoryBatches(tasks, vocabulary, self.config)

    @functools.cached_property
    def forms(self) -> Forms | None:
        """What the training stories are like, outside which the model gives no answer."""
        if not self.config.forms or self.config.reads == "words":
            return None
        return learn_forms(
            self._data.splits["train"].values(), Forms.load(self.start) if self.start else None
        )

    def build(self, kind: type[EncoderDecoder]) -> EncoderDecoder:
        config, vocabulary = self.config, self.vocabulary
        network = kind(
            len(vocabulary),
            stems=vocabulary.stems if LAYOUTS[config.reads].has_cells else None,
            advancing=config.objective == "reverse",
            plain=config.plain,
            **config.network,
        )
        if not config.one_hot:  # A name starts as the blank that stands for it in training.
            is_name = self._training.hidden.max(axis=0)[vocabulary.stems]
            network.embedding.table.assign(network.embedding.table.numpy() * ~is_name[:, None])
        if self.start is not None:
            _copy_weights(self.start.load_network(EncoderDecoder), network)
        if self._vectors is not None:
            _start_embeddings(network, vocabulary, self._vectors)
        return network

    def encode(self, split: str) -> pipeline.StoryBatches:
        if split == "train":
            return self._training
        unvaried = dataclasses.replace(self.config, hide_names=0.0)
        return pipeline.StoryBatches(self._data.splits[split].values(), self.vocabulary, unvaried)

    def evaluate(self, network: EncoderDecoder, split: str) -> Evaluation:
        config, examples = self.config, self.splits[split]
        answerer = self._answerer_for(network)
        if split != "train" and split not in self._held_out:
            self._held_out[split] = answerer.encode([(e.question, e.context) for e in examples])
        stories = self._held_out.get(split, self._training.stories)
        answers = answerer.answer_stories(stories)
        compared = [
            evaluation.compared(example, answer, config.objective)
            for example, answer in zip(examples, answers, strict=True)
        ]
        scores, right = metrics.score(compared), [ours == true for ours, true in compared]
        sureness = fmean(a.score * hit for a, hit in zip(answers, right, strict=True))
        parts, first = {}, 0
        if len(self._data.splits[split]) > 1:
            for task, own in self._data.splits[split].items():
                parts[str(task)] = metrics.score(compared[first : first + len(own)])
                first += len(own)

        shown = np.unique(np.linspace(0, len(examples) - 1, _SAMPLES).astype(int))
        samples = [
            {
                "Story": examples[i].context,
                "Question": examples[i].question,
                "Prediction": answers[i].text,
                "Right answer": tokens.spell(compared[i][1]),
            }
            for i in shown
        ]
        explanations = [
            (answerer.explain_story(stories[i], row["Question"], row["Story"]), row)
            for i, row in list(zip(shown, samples, strict=True))[-_PICTURES:]
        ]
        return Evaluation(
            scores=scores,
            # Whole inputs are seldom reversed without a slip, so accuracy says little of progress.
            merit=(scores["recall" if config.objective == "reverse" else "accuracy"], sureness),
            # A hundred right answers can be luck, so the model has to be sure of them too.
            solved=scores["accuracy"] >= config.solved_accuracy and sureness >= config.solved_score,
            samples=samples,
            explanations=explanations,
            parts=parts,
            each={"accuracy": [100 * hit for hit in right]},
        )

    def calibrate(self, network: EncoderDecoder, finished: SavedRun | None = None) -> None:
        if not self.config.train_file and "validation" in self.splits:
            model, held_out = self._answerer_for(network), self.splits["validation"]
            self._examples = showcase.choose(model, held_out, self.config.objective)

    def save_assets(self, folder: Path) -> None:
        self.vocabulary.save(folder)
        if self.forms:
            self.forms.save(folder)
        shipped.copy_notice(self.start, folder)
        if not self.config.train_file:
            showcase.save(self._examples, folder)

    def embeddings(self, network: EncoderDecoder) -> tuple[Sequence[str], np.ndarray]:
        words = self.vocabulary.words
        return words, np.asarray(network.embedding(np.arange(len(words))))

    def advice(self, metrics: Mapping[str, Any]) -> str | None:
        config = self.config
        whole = {"": metrics.get("scores", {}).get("validation", {})}
        failed = [
            f"{scores['accuracy']:.0f}%" + f" on task {task}" * bool(task)
            for task, scores in metrics.get("scores_by_task", {}).get("validation", whole).items()
            if scores.get("accuracy", 100) < _FAR_FROM_SOLVED
        ]
        if config.reads == "words" or not failed:
            return None  # The report's network, which reads words, is not expected to solve a task.
        remedies = ["--restarts=3, which tries more seeds", "more --epochs"]
        if config.steps or config.max_minutes:
            remedies = ["a longer run, without --steps or --max_minutes"]
        if config.encoder != "memory":
            remedies.insert(0, "--preset=memory, if a question needs several facts")
        return (
            f"This model is far from solving its task. On validation it gets {', '.join(failed)}. "
            f"Try {'; or '.join(remedies)}."
        )

    def _answerer_for(self, network: EncoderDecoder) -> BabiAnswerer:
        """Keeps the last one, since making it traces the network."""
        if self._answerer is None or self._answerer.network is not network:
            self._answerer = BabiAnswerer(
                network,
                self.vocabulary,
                self.forms,
                objective=self.config.objective,
                capped=self.config.capped,
            )
        return self._answerer


def _shaped_like(config: BabiConfig, start: SavedRun) -> BabiConfig:
    """Returns `config` with the network of the run that it starts from."""
    if start.dataset != "babi":
        raise InputError(f"{start.folder} holds a {start.dataset} model, not a bAbI one.")
    saved = start.settings(BabiConfig)
    if config.objective == "reverse" and saved.reads != "words":
        raise InputError(f"{start.folder} reads whole sentences, so it cannot learn to reverse.")
    return dataclasses.replace(config, **saved.network)


def _copy_weights(old: EncoderDecoder, new: EncoderDecoder) -> None:
    """Copies every weight. New words come last on their axes, and keep their random start."""
    for source, target in zip(old.get_weights(), new.weights, strict=True):
        values = np.array(target.numpy())
        values[tuple(map(slice, source.shape))] = source
        target.assign(values)


def _start_embeddings(
    network: EncoderDecoder, vocabulary: Vocabulary, vectors: WordVectors
) -> None:
    """Sets the embedding of each word that has a vector."""
    table = network.embedding.table.numpy()
    given = vectors.embed(vocabulary.words[len(MARKERS) :])
    np.copyto(table[len(MARKERS) :], given, where=given.any(axis=1, keepdims=True))
    network.embedding.table.assign(table)
