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
