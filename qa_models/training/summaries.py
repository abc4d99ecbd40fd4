"""What TensorBoard shows."""

import contextlib
import errno
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorboard.compat.proto import summary_pb2
from tensorboard.plugins import projector
from tensorboard.plugins.hparams import api as hparams
from tensorboard.plugins.hparams import api_pb2, metadata, plugin_data_pb2

from qa_models.training.job import Evaluation, Job

_MOST_PICTURES = 4
_FINAL = "with_saved_weights"  # TensorBoard sorts by name, and this comes after the curves.
# HParams opens on five settings and five scores.
_FIRST_SETTINGS = ("preset", "task", "seed", "dataset", "learning_rate")
_FIRST_SCORES = (
    *("validation/accuracy", "test/accuracy"),
    *("validation/f1", "dev/f1", "dev/exact_match"),
)


class Summaries:
    """Writes the events of one TensorBoard run. A failed write raises `OSError`.

    A run folder is often handed on, so a user's own text is left out unless `log_examples` is on.
    """

    def __init__(self, folder: Path, job: Job) -> None:
        self._folder, self._job = folder, job
        self._shows_text = job.config.log_examples or not job.private
        with _as_os_errors():
            self._writer = tf.summary.create_file_writer(
                str(folder.resolve()), max_queue=1000, flush_millis=10_000
            )

    def close(self) -> None:
        """Writes what is waiting, and frees the file."""
        with _as_os_errors():
            self._writer.close()

    def scalars(self, group: str, values: Mapping[str, float], step: int) -> None:
        """Adds a point to each of a group's curves."""
        # One write for all: each `tf.summary.scalar` costs as much as a small training step.
        summary = summary_pb2.Summary()
        for name, value in values.items():
            summary.value.add(tag=f"{group}/{name}", simple_value=float(value))
        with self._writing(step):
            tf.summary.experimental.write_raw_pb(summary.SerializeToString())

    def text(self, tag: str, markdown: str, step: int) -> None:
        """Adds a note to the Text tab."""
        with self._writing(step):
            tf.summary.text(tag, markdown)

    def settings(self) -> None:
        """Writes the config as a table of text, and as a row of the HParams table."""
        settings = {"dataset": self._job.name, **self._job.config.identity()}
        self.text("config", _table(("Setting", "Value"), settings.items()), 0)
        with self._writing(0):
            given = {name: value for name, value in settings.items() if value is not None}
            tf.summary.experimental.write_raw_pb(_hparams_columns(given).SerializeToString())
            hparams.hparams(given, trial_id="")  # The row then takes its folder's name.

    def examples(self, evaluations: Mapping[str, Evaluation], step: int) -> None:
        """Writes each split's sample predictions, and pictures of what the network attended to."""
        if not self._shows_text:
            return
        for split, evaluation in evaluations.items():
            if rows := evaluation.samples:
                table = _table(list(rows[0]), (list(row.values()) for row in rows))
                self.text(f"predictions/{split}", table, step)
            for index, (seen, row) in enumerate(evaluation.explanations[:_MOST_PICTURES], 1):
                if seen.attention_labels or seen.start is not None:
                    from qa_models.training import pictures  # Matplotlib is slow to import.

                    caption = [f"{name}: {row[name]}" for name in ("Prediction", "Right answer")]
                    pixels = pictures.draw(seen, caption)
                    with self._writing(step):
                        tf.summary.image(f"attention/{split}/{index}", pixels[None])

    def final(self, evaluations: Mapping[str, Evaluation], network: Any, step: int) -> None:
        """Writes the saved model's scores, examples and word vectors."""
        for split, evaluation in evaluations.items():
            self.scalars(f"{_FINAL}/{split}", evaluation.scores, step)
        self.examples(evaluations, step)
        if self._shows_text and (embeddings := self._job.embeddings(network)):
            self._embeddings(*embeddings)

    def _embeddings(self, words: Sequence[str], vectors: np.ndarray) -> None:
        """Writes word vectors for the projector."""
        # The projector skips blank lines and splits at tabs, which would shift the labels.
        labels = (word if word.split() == [word] else repr(word) for word in words)
        (self._folder / "words.tsv").write_text(
            "\n".join(labels) + "\n", encoding="utf-8", errors="replace"
        )
        np.savetxt(self._folder / "vectors.tsv", vectors, fmt="%.5g", delimiter="\t")
        config = projector.ProjectorConfig()
        config.embeddings.add(
            tensor_name="words", tensor_path="vectors.tsv", metadata_path="words.tsv"
        )
        with _as_os_errors():
            projector.visualize_embeddings(str(self._folder.resolve()), config)

    def profiling(self) -> contextlib.AbstractContextManager[object]:
        """Records what runs meanwhile, for the Profile tab."""
        return tf.profiler.experimental.Profile(str(self._folder.resolve()))

    @contextlib.contextmanager
    def _writing(self, step: int) -> Iterator[None]:
        with _as_os_errors(), self._writer.as_default(step):
            yield


def _hparams_columns(settings: Iterable[str]) -> summary_pb2.Summary:
    """Orders the HParams table. It sorts by `differs`, which `hparams_config` cannot set."""
    columns = api_pb2.Experiment()
    for name in {*_FIRST_SETTINGS, *settings}:
        columns.hparam_infos.add(name=name, differs=name in _FIRST_SETTINGS)
    for tag in _FIRST_SCORES:
        columns.metric_infos.add(name={"tag": f"{_FINAL}/{tag}"}, display_name=tag)
    content = metadata.create_summary_metadata(
        plugin_data_pb2.HParamsPluginData(experiment=columns)
    )
    summary = summary_pb2.Summary()
    summary.value.add(tag=metadata.EXPERIMENT_TAG, metadata=content, tensor=metadata.NULL_TENSOR)
    return summary


@contextlib.contextmanager
def _as_os_errors() -> Iterator[None]:
    """TensorFlow reports a full disk with the error that it uses for full memory."""
    try:
        yield
    except tf.errors.OpError as error:
        # Its message is several lines long, and the first ends with the system's reason.
        reason = error.message.partition("\n")[0].rpartition("; ")[2]
        raise OSError(errno.EIO, reason) from error


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_literal(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _literal(value: object) -> str:
    """Spells punctuation as character references, so that no text is read as Markdown or HTML."""
    text = " ".join(str(value).split())
    return re.sub(r"[^\w ]|_", lambda match: f"&#{ord(match[0])};", text)
