"""The package's metadata. `requirements.lock` pins the versions that `make` installs."""

import re
from pathlib import Path

from setuptools import find_packages, setup

README = Path(__file__).with_name("README.md")
PACKAGE = (README.parent / "qa_models" / "__init__.py").read_text(encoding="utf-8")
(VERSION,) = re.findall(r'^__version__ = "(.+)"', PACKAGE, re.MULTILINE)
REQUIREMENTS = (README.with_name(f"requirements-{part}.txt") for part in ("answer", "documents"))
ANSWERING = re.findall(r"(?m)^[^#\s]+", "".join(file.read_text("utf-8") for file in REQUIREMENTS))
SCIKIT_LEARN = "scikit-learn>=1.5,<2"
PYTORCH = "torch>=2.6,<3", "transformers>=5,<6"
RUN_A_NOTEBOOK = "ipykernel>=6.29,<8", "nbclient>=0.10,<1"

setup(
    name="qa-models",
    version=VERSION,
    description="Question answering with small networks, for your documents, bAbI and SQuAD.",
    long_description=README.read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license_expression="Apache-2.0 AND CC-BY-SA-4.0 AND CC-BY-3.0",  # Code, readers, `stories`.
    license_files=["LICENSE"],
    python_requires=">=3.11",
    packages=find_packages(include=["qa_models", "qa_models.*"]),
    include_package_data=True,  # MANIFEST.in names the page and the shipped models.
    install_requires=[
        *ANSWERING,
        "importlib-resources>=6,<8",  # TFDS imports it without declaring it.
        "keras>=3.16,<4",
        "matplotlib>=3.9,<4",
        "pyarrow>=17",
        "requests>=2.32,<3",
        "tensorboard>=2.22,<3",
        "tensorflow>=2.22,<3",
        "tensorflow-datasets>=4.9.10,<5",
        "urllib3>=2,<3",
    ],
    extras_require={
        "cuda": ["tensorflow[and-cuda]; sys_platform == 'linux'"],
        "dev": [
            "httpx>=0.28,<1",
            "hypothesis>=6.120,<7",
            "mypy>=1.14,<3",
            *RUN_A_NOTEBOOK,
            "playwright>=1.49,<2",
            "psutil>=6,<8",
            "python-pptx>=1.0.2,<2",
            "pytest>=8.3,<10",
            "pytest-xdist>=3.8,<4",
            "ruff>=0.9,<1",
            SCIKIT_LEARN,
        ],
        "teacher": [*PYTORCH],
        "reproduce": [SCIKIT_LEARN],
        "notebook": [*RUN_A_NOTEBOOK, "notebook>=7.2,<8"],
        "profile": ["xprof>=2.20,<3"],  # TensorBoard's tab for `--profile`.
        "fuzz": ["atheris>=3,<3.1; sys_platform == 'linux'"],  # 3.1 is not built for Python 3.11.
        "bench": [
            "psutil>=6,<8",
            *PYTORCH,
            SCIKIT_LEARN,
        ],
    },
    entry_points={"console_scripts": ["qa-models = qa_models.cli.main:main"]},
)
