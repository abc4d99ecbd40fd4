"""TFDS's SQuAD builder, taught to download from `$QA_MODELS_MIRROR`."""

from typing import Any

import tensorflow_datasets as tfds
from tensorflow_datasets.datasets.squad.squad_dataset_builder import Builder

from qa_models.inputs.sources import mirrored


class Squad(Builder, skip_registration=True):  # type: ignore[call-arg]
    """TFDS's features, checksums and version, so its prepared folder serves `tfds.load` too."""

    pkg_dir_path = Builder.code_path.parent

    @property
    def url_infos(self) -> dict[str, Any]:
        """The official checksums, by the addresses in use."""
        return {mirrored(url): info for url, info in Builder.url_infos.items()}

    def _split_generators(self, dl_manager: tfds.download.DownloadManager) -> dict[str, Any]:
        urls = {info.filename: url for url, info in self.url_infos.items()}
        config = self.builder_config
        paths = dl_manager.download(
            {"train": urls[config.train_file], "validation": urls[config.dev_file]}
        )
        return {split: self._generate_examples(path) for split, path in paths.items()}
