"""The forms of the sentences that a model was taught. A form is a sentence without its names."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from qa_models.babi.text.kinds import Words
from qa_models.babi.text.tokens import join_phrases, tokenize
from qa_models.storage.runs import SavedRun, read_json

FILE = "forms.json"
SLOT = "{}"  # No token is two marks long.

_NAME = regex.compile(r"\w+(?:(?: | ?['\u2019-] ?)\w+){0,3}")
_BEFORE_MARK = regex.compile(r" ?(['\u2019-]) ?")
_LONGEST_ENDING = 2


class Parsed(NamedTuple):
    """A sentence as its form, and the name in each of that form's slots, as it was written."""

    form: str
    names: Words


@dataclasses.dataclass(frozen=True)
class Forms:
    """What a model's training stories were like.

    Attributes:
        kinds: The names of each kind. Those that stood in the most slots come first.
        examples: The tokens of one sentence for each form, such as `{} went to the {} .`
        answered_as: Names that an answer spells otherwise than its story, as "mouse" for "mice".
        lessons: For each task, the forms of its sentences and the traits of its plots.
    """

    kinds: Sequence[Sequence[str]]
    examples: dict[str, Sequence[str]]
    answered_as: dict[str, str] = dataclasses.field(default_factory=dict)
    lessons: Sequence[Sequence[str]] = ()

    def parse(self, text: str, stop: str) -> Parsed | None:
        """Returns None for a sentence of an unknown form. `stop` is "." or "?"."""
        words = self.words(text)
        blanked = self.blanked(words)
        singly = [(marker, [word]) for marker, word in zip(blanked, words, strict=True)]
        whole: list[tuple[str, list[str]]] = []  # With a run of new words as one name.
        for marker, (word,) in singly:
            if whole and marker == whole[-1][0] == SLOT:
                whole[-1][1].append(word)
            else:
                whole.append((marker, [word]))
        for parts in singly, whole:
            form = " ".join([*(marker for marker, _ in parts), stop])
            names = [" ".join(run) for marker, run in parts if marker == SLOT]
            if form in self.examples and all(map(_NAME.fullmatch, names)):
                return Parsed(form, tuple(_BEFORE_MARK.sub(r"\1", name) for name in names))
        return None

    def words(self, text: str) -> list[str]:
        """Returns the tokens, with a known name as one, and without the closing marks."""
        return unclosed(join_phrases(tokenize(text), self.kind_of))

    def blanked(self, words: Sequence[str]) -> list[str]:
        """Returns the words in lower case, with `SLOT` for each that can only be of a name."""
        marks = [word if word in self._fixed else SLOT for word in map(str.casefold, words)]
        for place, (before, word, after) in enumerate(zip(marks, marks[1:], marks[2:]), 1):  # noqa: B905
            opens_slot = (before, SLOT) in self._neighbours and before != SLOT
            if opens_slot and after == SLOT and (before, word) not in self._neighbours:
                marks[place] = SLOT  # As in "the back yard", though other forms have "back".
        return marks

    def slots(self, form: str) -> list[int]:
        """Returns the kind of name that each of a form's slots takes."""
        return self._slots[form]

    def filled(self, form: str, names: Iterable[str]) -> list[str]:
        """Returns a form's tokens with these names, which get capitals where training had them."""
        words, unused = [], iter(names)
        for word in self.examples[form]:
            case = str.capitalize if word[0].isupper() else str.lower
            words.append(case(next(unused)) if word.casefold() in self.kind_of else word)
        return words

    def is_proper(self, kind: int) -> bool:
        """Whether the kind's names have capitals."""
        return self.kinds[kind][0][0].isupper()

    def spellings(self, name: str, kind: int) -> list[str]:
        """Returns what else may be the same name, such as "keys" for "key"."""
        endings = () if self.is_proper(kind) else self._endings
        shorter = [name.removesuffix(ending) for ending in endings]
        irregular = [one for pair in self.answered_as.items() if name in pair for one in pair]
        return [name, *shorter, *(name + ending for ending in endings), *irregular]

    @functools.cached_property
    def kind_of(self) -> dict[str, int]:
        """The kind of each name, in lower case."""
        return {name.casefold(): kind for kind, names in enumerate(self.kinds) for name in names}

    @functools.cached_property
    def _slots(self) -> dict[str, list[int]]:
        return {
            form: [self.kind_of[word] for word in map(str.casefold, words) if word in self.kind_of]
            for form, words in self.examples.items()
        }

    @functools.cached_property
    def _fixed(self) -> set[str]:
        return {word for form in self.examples for word in form.split()[:-1]} - {SLOT}

    @functools.cached_property
    def _neighbours(self) -> set[tuple[str, str]]:
        return {pair for form in self.examples for pair in itertools.pairwise(form.split())}

    @functools.cached_property
    def _endings(self) -> list[str]:
        """What one known name adds to another of its kind, as "cats" does to "cat"."""
        cuts = itertools.product(self.kind_of.items(), range(1, _LONGEST_ENDING + 1))
        return sorted(
            {
                name[-cut:]
                for (name, kind), cut in cuts
                if name.isalpha() and self.kind_of.get(name[:-cut]) == kind
            }
        )

    def save(self, folder: Path) -> None:
        """Writes the forms into a run folder."""
        (folder / FILE).write_text(json.dumps(dataclasses.asdict(self)), encoding="utf-8")

    @classmethod
    def load(cls, run: SavedRun) -> Forms | None:
        """Reads a run's forms, if it has any."""
        return cls(**read_json(run.folder / FILE)) if FILE in run.files else None


def unclosed(words: Iterable[str]) -> list[str]:
    """Returns a sentence's tokens without the marks at its end."""
    return list(itertools.dropwhile(lambda word: not word[0].isalnum(), [*words][::-1]))[::-1]
