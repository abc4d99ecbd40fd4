"""A TensorFlow Datasets builder for bAbI, which TFDS lacks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow_datasets as tfds

from qa_models.babi import archive
from qa_models.babi.files import read_stories
from qa_models.inputs.examples import Example, Reference
from qa_models.inputs.sources import mirrored

_TEXTS = ("id", "question", "context", "answer", "story")


class Babi(tfds.core.GeneratorBasedBuilder):
    """Some tasks of one variant. The archive is downloaded once for all such selections."""

    VERSION = tfds.core.Version("1.2.0")

    def __init__(self, variant: str, tasks: tuple[int, ...], data_dir: str | Path) -> None:
        self._variant, self._tasks = variant, tasks
        name = "_".join([variant, *map(str, tasks)])
        super().__init__(data_dir=data_dir, config=tfds.core.BuilderConfig(name=name))

    @property
    def url_infos(self) -> dict[str, Any]:
        """The archive's size and checksum, under whichever address it is fetched from."""
        info = tfds.download.checksums.UrlInfo(
            size=tfds.core.utils.Size(archive.BYTES), checksum=archive.SHA256, filename=None
        )
        return {mirrored(archive.URL): info}

    def read(self, split: str) -> dict[int, list[Example]]:
        """Returns a prepared split's examples by task, in the order of the files."""
        rows = tfds.as_numpy(self.as_dataset(split=split, batch_size=-1))
        tasks: dict[int, list[Example]] = {task: [] for task in self._tasks}
        for index in rows["position"].argsort():
            key, question, context, answer, story = (rows[name][index].decode() for name in _TEXTS)
            example = Example(key, question, context, (Reference(answer),), story)
            tasks[rows["task"][index]].append(example)
        return tasks

    def _info(self) -> tfds.core.DatasetInfo:
        numbers = {name: tfds.features.Scalar(np.int32) for name in ("task", "position")}
        texts = {name: tfds.features.Text() for name in _TEXTS}
        return tfds.core.DatasetInfo(
            builder=self,
            description="The bAbI question-answering tasks, v1.2, by Weston et al.",
            features=tfds.features.FeaturesDict(numbers | texts),
            license="CC BY 3.0",
        )

    def _split_generators(self, dl_manager: tfds.download.DownloadManager) -> dict[str, Any]:
        folder = Path(dl_manager.download_and_extract(mirrored(archive.URL)))
        return {split: self._generate_examples(folder, split) for split in archive.SPLITS}

    def _generate_examples(self, folder: Path, split: str) -> Iterator[tuple[str, dict[str, Any]]]:
        for task in self._tasks:
            examples = read_stories(archive.task_file(folder, self._variant, task, split))
            for position, e in enumerate(examples):
                texts = (e.id, e.question, e.context, e.answers[0].text, e.group)
                row = {"task": task, "position": position, **dict(zip(_TEXTS, texts, strict=True))}
                yield f"{task}-{e.id}", row
