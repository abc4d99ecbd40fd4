import dataclasses

import pytest

from qa_models.babi import PRESETS, BabiConfig


@pytest.mark.parametrize(
    "task, spelled", [(3, "3"), (" 3, 1,3", "1,3"), ("ALL", "all"), ("02", "2")]
)
def test_the_same_tasks_are_the_same_run_however_they_are_spelled(task, spelled):
    assert BabiConfig(task=task).task == spelled


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"epochs": 2.0}, "epochs must be int: 2.0"),
        ({"epochs": True}, "epochs must be int: True"),
        ({"epochs": 0}, "epochs must be at least 1, not 0"),
        ({"warmup": 2}, "warmup must be at most 1, not 2.0"),
        ({"warmup": float("nan")}, "warmup must be finite"),
        ({"unit": "lstm"}, "unit must be one of gru, plain, not 'lstm'"),
        ({"task": "21"}, "from 1 to 20"),
        ({"task": "1,"}, "from 1 to 20"),
        ({"restarts": 2}, "choose by validation"),
        ({"keep_best": True}, "choose by validation"),
        ({"encoder": "sentences"}, "needs attention"),
        ({"encoder": "memory", "objective": "reverse"}, "use --preset=attention"),
        ({"encoder": "memory", "hidden_size": 20}, "multiple of twice heads"),
        ({"one_hot": True, "vectors": "glove.txt"}, "give only one"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, cause):
    with pytest.raises(ValueError, match=cause):
        BabiConfig(**settings)


def test_attention_reverses_word_by_word():
    assert dataclasses.replace(PRESETS["attention"], objective="reverse").reads == "words"
