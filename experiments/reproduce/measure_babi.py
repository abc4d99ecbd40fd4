"""What the bAbI report's tables and figures need from a run."""

import collections
import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

import qa_models
from experiments.reproduce import readings
from experiments.reproduce.records import Record
from experiments.reproduce.settings import Run
from qa_models import babi, backend
from qa_models.babi.answering import evaluation, metrics
from qa_models.babi.data.sources import load_data
from qa_models.babi.text.stories import input_tokens
from qa_models.babi.text.tokens import Vocabulary, sentence_spans, tokenize
from qa_models.inputs.examples import Example

REVERSING_CAP = 50
RULES = {
    "commonest-answer": "the commonest answer",
    "commonest-place": "the story's commonest place",
    "last-place": "the story's last place",
}

_PERPLEXITY = 5  # About the size of a group of like words: task 1 has only 23 tokens.


def train(run: Run, folder: Path) -> Record:
    """Returns the finished run's metrics."""
    backend.start()  # A reading imports Keras.
    reading = run.setting.reading
    with readings.READINGS[reading]() if reading else contextlib.nullcontext():
        return babi.train(run.config(), folder)


def inspect(run: Run, folder: Path) -> Record:
    """Returns test scores by the input's length, and the map of the embeddings."""
    config, model = run.config(), qa_models.load(folder)
    data = load_data(config)
    examples = data.examples("test")
    answers = model.answer_batch([(one.question, one.context) for one in examples])
    pairs = [
        evaluation.compared(*pair, config.objective) for pair in zip(examples, answers, strict=True)
    ]
    record: Record = {}
    if config.task == "1":
        record["by_length"] = _by_length(examples, pairs)
    if config.objective == "reverse":
        cut = [(ours, right[:REVERSING_CAP]) for ours, right in pairs]
        short = [(ours, right) for ours, right in pairs if len(right) <= REVERSING_CAP]
        record["cut_targets"] = metrics.score(cut)
        if short:
            record["short_inputs"] = metrics.score(short) | {"questions": len(short)}
    elif (config.preset, config.unit) == ("optimal", "gru"):
        record["words"] = _word_map(folder, data.examples("train"))
    return record


def _by_length(
    examples: Sequence[Example], pairs: Sequence[tuple[list[str], list[str]]]
) -> list[Record]:
    """Groups the stories by their number of statements, and gives each group's mean length."""
    groups = collections.defaultdict(list)
    for example, pair in zip(examples, pairs, strict=True):
        tokens = len(input_tokens(example.question, example.context))
        groups[len(sentence_spans(example.context))].append((tokens, pair))
    return [
        {"tokens": fmean(tokens for tokens, _ in group), "questions": len(group)}
        | metrics.score([pair for _, pair in group])
        for _, group in sorted(groups.items())
    ]


def _word_map(folder: Path, examples: Sequence[Example]) -> list[Record]:
    """Returns each word's place on a t-SNE map, and its nearest word before that projection."""
    from sklearn.manifold import TSNE

    words = Vocabulary.load(folder).words
    vectors = qa_models.load(folder).network.embedding.table.numpy()
    places = TSNE(perplexity=_PERPLEXITY, method="exact", random_state=0).fit_transform(vectors)
    distances = np.linalg.norm(vectors[:, None] - vectors, axis=2)
    np.fill_diagonal(distances, np.inf)
    kinds: dict[str, str] = {}
    for one in examples:  # Task 1's statements open with a name and a verb.
        name, verb, *_ = tokenize(one.context)
        kinds |= {name: "name", verb: "verb", one.answers[0].text: "place"}
    return [
        {"word": word, "kind": kinds.get(word, "other"), "at": places[row].tolist()}
        | {"norm": float(np.linalg.norm(vectors[row])), "nearest": words[distances[row].argmin()]}
        for row, word in enumerate(words)
    ]


def score_rules(run: Run) -> dict[str, Record]:
    """Returns the scores of three rules that read no question, on a run's data."""
    data = load_data(run.config())
    counts = collections.Counter(one.answers[0].text for one in data.examples("train"))

    def places(example: Example) -> list[str]:
        return [word for word in tokenize(example.context) if word in counts]

    rules: dict[str, Callable[[Example], str]] = {
        "commonest-answer": lambda _: counts.most_common(1)[0][0],
        "commonest-place": lambda one: collections.Counter(places(one)).most_common(1)[0][0],
        "last-place": lambda one: places(one)[-1],
    }
    return {
        name: {
            "source": data.source,
            "scores": {
                split: metrics.score(
                    [([rule(one)], [one.answers[0].text]) for one in data.examples(split)]
                )
                for split in data.splits
            },
        }
        for name, rule in rules.items()
    }
