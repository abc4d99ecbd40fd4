"""Hands a bAbI network and its data to the training loop."""

import dataclasses
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from qa_models.babi import evaluation, metrics, pipeline, tokens
from qa_models.babi.answering import BabiAnswerer
from qa_models.babi.config import BabiConfig
from qa_models.babi.layouts import LAYOUTS
from qa_models.babi.model import EncoderDecoder
from qa_models.babi.sources import Data, load_data
from qa_models.babi.stories import Story
from qa_models.babi.tokens import MARKERS, Vocabulary
from qa_models.errors import InputError
from qa_models.inputs.sources import fingerprint
from qa_models.inputs.vectors import WordVectors, open_vectors
from qa_models.storage.runs import SavedRun, read_run
from qa_models.training.job import Evaluation, Job, Task

_SAMPLES = 8
_PICTURES = 2


def make_job(config: BabiConfig) -> tuple[Job, BabiConfig]:
    """Returns the job, and the config as its data and the run that it starts from shape it."""
    start = vectors = None
    hashes = {}
    if config.init_from is not None:
        start = read_run(config.init_from)
        config = _shaped_like(config, start)
        hashes["init_from"] = start.weights_hash()
    data = load_data(config)
    hashes |= {split: fingerprint(data.examples(split)) for split in data.splits}
    if config.vectors != "random":
        vectors = open_vectors(config.vectors, config.embedding_size)
        hashes["vectors"] = vectors.fingerprint
    if "validation" not in data.splits:
        config = dataclasses.replace(config, keep_best=False, restarts=1)
    job = Job(
        dataset="babi",
        source=data.source,
        hashes=hashes,
        prepare=lambda: _prepare(config, data, start, vectors),
    )
    return job, config


def _shaped_like(config: BabiConfig, start: SavedRun) -> BabiConfig:
    """Returns `config` with the network of the run that it starts from."""
    if start.dataset != "babi":
        raise InputError(f"{start.folder} holds a {start.dataset} model, not a bAbI one.")
    saved = start.settings(BabiConfig)
    if config.objective == "reverse" and saved.reads != "words":
        raise InputError(f"{start.folder} reads whole sentences, so it cannot learn to reverse.")
    return dataclasses.replace(config, **saved.network)


def _prepare(
    config: BabiConfig, data: Data, start: SavedRun | None, vectors: WordVectors | None
) -> Task:
    """Encodes the data and builds the network, from `start`'s weights or `vectors` if given."""
    examples = data.examples("train")
    known = None if start is None else Vocabulary.load(start.folder)
    vocabulary = pipeline.build_vocabulary(examples, known)
    training = pipeline.TrainingSet(data.splits["train"].values(), vocabulary, config)
    layout = LAYOUTS[config.reads]

    def new_network() -> EncoderDecoder:
        stems = vocabulary.stems if layout.has_cells else None
        network = EncoderDecoder(
            len(vocabulary),
            stems=stems,
            advancing=config.objective == "reverse",
            plain=config.plain,
            **config.network,
        )
        if not config.one_hot:  # A name starts as the blank that stands for it in training.
            is_name = training.names.max(axis=0)[vocabulary.stems]
            network.embedding.table.assign(network.embedding.table.numpy() * ~is_name[:, None])
        if start is not None:
            _copy_weights(start.load_network(EncoderDecoder), network)
        if vectors is not None:
            _start_embeddings(network, vocabulary, vectors)
        return network

    network = new_network()
    answerer = BabiAnswerer(network, vocabulary, objective=config.objective, capped=config.capped)
    stories = {"train": training.stories} | {
        split: answerer.encode([(e.question, e.context) for e in data.examples(split)])
        for split in data.splits
        if split != "train"
    }
    watched = "validation" if config.validation_share else "test"

    def embeddings() -> tuple[Sequence[str], np.ndarray]:
        return vocabulary.words, np.asarray(network.embedding(np.arange(len(vocabulary))))

    return Task(
        network=network,
        plan=training.plan,
        collate=training.collate,
        evaluate=lambda split: _evaluate(config, answerer, data, split, stories[split]),
        epoch_splits=(watched,) if watched in data.splits else (),
        final_splits=tuple(data.splits),
        save_assets=vocabulary.save,
        jit_compile=not config.plain and layout.compiled,
        embeddings=embeddings,
        new_network=new_network,
    )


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


def _evaluate(
    config: BabiConfig, answerer: BabiAnswerer, data: Data, split: str, stories: Sequence[Story]
) -> Evaluation:
    examples, answers = data.examples(split), answerer.answer_stories(stories)
    compared = [
        evaluation.compared(example, answer, answerer.objective)
        for example, answer in zip(examples, answers, strict=True)
    ]
    scores = metrics.score(compared)
    sureness = fmean(
        answer.score * (ours == right)
        for answer, (ours, right) in zip(answers, compared, strict=True)
    )
    parts, first = {}, 0
    if len(data.splits[split]) > 1:
        for task, own in data.splits[split].items():
            parts[str(task)] = metrics.score(compared[first : first + len(own)])
            first += len(own)

    shown = np.unique(np.linspace(0, len(examples) - 1, _SAMPLES).astype(int))
    samples = [(examples[i].question, answers[i].text, tokens.spell(compared[i][1])) for i in shown]
    explained = (
        answerer.explain_story(stories[i], examples[i].question, examples[i].context)
        for i in shown[-_PICTURES:]
    )
    return Evaluation(
        scores=scores,
        # Whole inputs are seldom reversed without a slip, so accuracy says little of progress.
        merit=(scores["recall" if answerer.objective == "reverse" else "accuracy"], sureness),
        # A hundred right answers can be luck, so the model has to be sure of them too.
        solved=scores["accuracy"] >= config.solved_accuracy and sureness >= config.solved_score,
        samples=samples,
        explanations=[seen for seen in explained if seen.attention_labels],
        parts=parts,
    )
