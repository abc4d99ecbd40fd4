"""TFDS's SQuAD builder, taught to prepare files that are downloaded already."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tensorflow_datasets as tfds
from tensorflow_datasets.datasets.squad.squad_dataset_builder import Builder


class Squad(Builder, skip_registration=True):  # type: ignore[call-arg]
    """TFDS's features and version, so its prepared folder serves `tfds.load` too."""

    pkg_dir_path = Builder.code_path.parent

    def __init__(self, variant: str, data_dir: Path, files: Sequence[Path]) -> None:
        """`files` are the training and the dev file, and are needed only to prepare."""
        self._files = files
        super().__init__(data_dir=data_dir, config=f"v{variant}")

    def _split_generators(self, dl_manager: tfds.download.DownloadManager) -> dict[str, Any]:
        train, dev = map(self._generate_examples, self._files)
        return {"train": train, "validation": dev}
