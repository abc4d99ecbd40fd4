import json
import string

import pytest

from experiments import babi_tasks
from qa_models.babi import PRESETS
from qa_models.babi.data import archive

STORIES = "".join(f"1 Ada ran to room{n}.\n2 Where is Ada?\troom{n}\t1\n" for n in range(10))


def metrics(accuracy, first, **extra):
    return {
        "scores": {"test": {"accuracy": accuracy}},
        "first_seed_scores": {"test": {"accuracy": first}},
        "seeds_tried": 2,
        "chosen_seed": 1,
        "steps_taken": 9,
        "train_seconds": 7.2,
    } | extra


def table(rows, joint):
    result = {"command": "", "source": "files", "swap_letters": False, "missing_tasks": []}
    result |= {
        "settings": {"variant": "en", "preset": "p", "score_test": True},
        "workers": 1,
        "wall_seconds": 60,
    }
    return babi_tasks.table(result | {"tasks": rows, "joint": joint})


def test_the_table_has_the_chosen_run_the_first_seed_and_the_published_means():
    rows = [
        babi_tasks.rows(PRESETS["baseline"], metrics(*both))[0] for both in [(95, 50), (90, 90)]
    ]
    text = table(rows, joint=False)
    assert "| 1 single supporting fact | 5 | 2 | 50 | 7 |" in text
    assert "chosen by validation | 7.50 (1) | 2 |" in text
    assert "first seeds alone | 30.00 (2) | 2 |" in text
    assert "| LSTM | 51.3 (20) | 20 |" in text


def test_a_joint_run_gives_a_row_for_each_task():
    by_task = {"test": {"1": {"accuracy": 100.0}, "19": {"accuracy": 60.0}}}
    text = table(
        babi_tasks.rows(PRESETS["baseline"], metrics(80, 70, scores_by_task=by_task)), True
    )
    assert "| 19 path finding | 40.0 |" in text
    assert "| 20.00 (1) | 2 |" in text


def test_every_letter_is_swapped_for_another_and_nothing_else():
    swapped = babi_tasks.swap_letters(string.ascii_lowercase)
    assert sorted(swapped) == list(string.ascii_lowercase)
    assert all(a != b for a, b in zip(swapped, string.ascii_lowercase, strict=True))
    assert babi_tasks.swap_letters("1 Ab?\t2") == f"1 {swapped[0].upper()}{swapped[1]}?\t2"


@pytest.mark.slow
def test_the_command_trains_the_tasks_that_have_files_and_names_the_others(tmp_path):
    for split in ("train", "test"):
        path = archive.task_file(tmp_path / "babi", "en-10k", 2, split)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(STORIES)
    folders = [f"--{flag}={tmp_path}" for flag in ("data_dir", "run_dir", "results")]
    toy = [
        "--preset=baseline",
        "--plain",
        "--steps=1",
        "--task=2,3",
        "--variant=en-10k",
        "--name=toy",
    ]
    babi_tasks.main([*folders, *toy, "--swap_letters"])
    result = json.loads((tmp_path / "toy.json").read_text())
    assert ([row["task"] for row in result["tasks"]], result["missing_tasks"]) == ([2], [3])
    assert "want of a training file: task 3" in (tmp_path / "toy.md").read_text()
    assert babi_tasks.swap_letters("Ada") in (tmp_path / "task-2/vocabulary.json").read_text()
