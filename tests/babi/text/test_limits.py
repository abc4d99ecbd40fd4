import dataclasses

import pytest

from qa_models.babi import PRESETS
from qa_models.babi.text.limits import check_examples
from qa_models.inputs.examples import Example

LONG, WIDE = "Ada ran. " * 1000, "ran " * 999


@pytest.mark.parametrize("split", ["train", "test"])
def test_a_story_too_large_to_answer_is_refused_before_training_by_its_id(split):
    examples = [Example("1-3", "Who?", LONG + WIDE, ())]
    with pytest.raises(ValueError, match=r"'1-3'.* 1,001,000 tokens.*limit is 1,000,000"):
        check_examples({split: examples}, PRESETS["attention"])


def test_stories_that_fit_alone_are_refused_if_their_batch_does_not():
    splits = {"train": [Example("1", "Who?", LONG, ()), Example("2", "Who?", WIDE, ())]}
    with pytest.raises(ValueError, match=r"2,000,000 tokens.*Lower --batch_size"):
        check_examples(splits, PRESETS["attention"])
    check_examples(splits, dataclasses.replace(PRESETS["attention"], batch_size=1))
