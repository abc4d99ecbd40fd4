"""Where bAbI v1.2 is published, and how its archive is laid out."""

from pathlib import Path

URL = "https://s3.amazonaws.com/text-datasets/babi_tasks_1-20_v1-2.tar.gz"
BYTES = 11_745_123
SHA256 = "84f5296ab9a1ad0dc9464e08c491d65cd08830fca3acae9ab86f75e0fb81573c"

ROOT = "tasks_1-20_v1-2"
TASK_NAMES = {
    1: "single-supporting-fact",
    2: "two-supporting-facts",
    3: "three-supporting-facts",
    4: "two-arg-relations",
    5: "three-arg-relations",
    6: "yes-no-questions",
    7: "counting",
    8: "lists-sets",
    9: "simple-negation",
    10: "indefinite-knowledge",
    11: "basic-coreference",
    12: "conjunction",
    13: "compound-coreference",
    14: "time-reasoning",
    15: "basic-deduction",
    16: "basic-induction",
    17: "positional-reasoning",
    18: "size-reasoning",
    19: "path-finding",
    20: "agents-motivations",
}


def splits(variant: str) -> tuple[str, ...]:
    """Returns a variant's splits. Only those named `valid` come with one for validation."""
    return ("train", "validation", "test") if "valid" in variant else ("train", "test")


def task_file(folder: Path, variant: str, task: int, split: str) -> Path:
    """Returns where a task's file lies once the archive is unpacked into `folder`."""
    if "validation" in splits(variant):
        return folder / ROOT / variant / f"qa{task}_{split.replace('validation', 'valid')}.txt"
    return folder / ROOT / variant / f"qa{task}_{TASK_NAMES[task]}_{split}.txt"
