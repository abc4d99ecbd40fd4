"""A TensorFlow Datasets builder for bAbI, which TFDS lacks."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import tensorflow_datasets as tfds

from qa_models.babi.config import VARIANTS
from qa_models.babi.data import archive
from qa_models.babi.data.files import read_stories
from qa_models.errors import InputError
from qa_models.inputs.examples import Example, Reference

_TEXTS = ("id", "question", "context", "answer", "story")


class Babi(tfds.core.GeneratorBasedBuilder):
    """Every task of one variant. Each of its files is a split, such as `qa2_train`."""

    VERSION = tfds.core.Version("1.2.0")
    BUILDER_CONFIGS: ClassVar = [tfds.core.BuilderConfig(name=name) for name in VARIANTS]

    def __init__(self, variant: str, data_dir: Path, files: Sequence[Path]) -> None:
        """`files` holds the archive, which is needed only to prepare."""
        self._variant, self._files = variant, files
        super().__init__(data_dir=data_dir, config=variant)

    def read(self, task: int, split: str) -> list[Example]:
        """Returns a prepared task's examples, in the order of its file."""
        if (name := f"qa{task}_{split}") not in self.info.splits:
            raise InputError(f"bAbI's archive has no {split} file for {self._variant} task {task}.")
        rows = tfds.as_numpy(self.as_dataset(split=name, batch_size=-1))
        examples = []
        for index in rows["position"].argsort():
            key, question, context, answer, story = (rows[text][index].decode() for text in _TEXTS)
            examples.append(Example(key, question, context, (Reference(answer),), story))
        return examples

    def _info(self) -> tfds.core.DatasetInfo:
        texts = {name: tfds.features.Text() for name in _TEXTS}
        return tfds.core.DatasetInfo(
            builder=self,
            description="The bAbI question-answering tasks, v1.2, by Weston et al.",
            features=tfds.features.FeaturesDict({"position": np.int32, **texts}),
            license="CC BY 3.0",
        )

    def _split_generators(self, dl_manager: tfds.download.DownloadManager) -> dict[str, Any]:
        folder = Path(dl_manager.extract(self._files[0]))
        paths = {
            f"qa{task}_{split}": archive.task_file(folder, self._variant, task, split)
            for task, split in itertools.product(archive.TASK_NAMES, archive.splits(self._variant))
        }
        return {
            name: self._generate_examples(file) for name, file in paths.items() if file.exists()
        }

    def _generate_examples(self, path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
        for position, e in enumerate(read_stories(path)):
            texts = (e.id, e.question, e.context, e.answers[0].text, e.group)
            yield position, {"position": position, **dict(zip(_TEXTS, texts, strict=True))}
