"""How large a story may be, so that reading it fits in memory."""

from collections.abc import Mapping, Sequence

from qa_models.babi.config import BabiConfig
from qa_models.babi.text.layouts import LAYOUTS, Layout
from qa_models.babi.text.stories import Story, StoryEncoder
from qa_models.babi.text.tokens import Vocabulary
from qa_models.errors import InputError
from qa_models.inputs.examples import Example

_MOST_PADDED_TOKENS = 1_000_000
_MOST_TOKEN_CELLS = 200_000_000
_MOST_TOKENS_TO_REVERSE = 5_000  # Each step attends over them all.


def check_size(story: Story, layout: Layout, objective: str) -> None:
    """Raises `InputError`, naming the limit, if the story is too large for such a network."""
    if objective == "reverse" and len(story.tokens) > _MOST_TOKENS_TO_REVERSE:
        raise InputError(
            f"The input has {len(story.tokens):,} tokens, and the limit for reversing is "
            f"{_MOST_TOKENS_TO_REVERSE:,}."
        )
    steps, width, cells = layout.shape(story)
    padded = steps * width
    if padded > _MOST_PADDED_TOKENS:
        how = f" with each sentence padded to the longest ({width:,})" if width > 1 else ""
        raise InputError(
            f"The context is too large for this model: it has {padded:,} tokens{how}, and the "
            f"limit is {_MOST_PADDED_TOKENS:,}."
        )
    if padded * cells > _MOST_TOKEN_CELLS:
        raise InputError(
            f"The context is too large for this model: it has {cells:,} different words, and the "
            f"limit for a story of this length is {_MOST_TOKEN_CELLS // padded:,}."
        )


def check_examples(splits: Mapping[str, Sequence[Example]], config: BabiConfig) -> None:
    """Raises `InputError` if a user's stories are too large to answer, or to train on together."""
    layout, encode = LAYOUTS[config.reads], StoryEncoder(Vocabulary())
    for split, examples in splits.items():
        stories = [encode(example.question, example.context) for example in examples]
        for example, story in zip(examples, stories, strict=True):
            try:
                check_size(story, layout, config.objective)
            except InputError as error:
                raise InputError(f"Question {example.id!r:.80}: {error}") from None
        steps, width, _ = layout.largest_shape(stories)
        padded = min(config.batch_size, len(stories)) * steps * width
        if split == "train" and padded > _MOST_PADDED_TOKENS:
            raise InputError(
                f"Padded to the longest story and sentence, a batch has {padded:,} tokens, and the "
                f"limit is {_MOST_PADDED_TOKENS:,}. Lower --batch_size, or shorten the stories."
            )
