"""How the names in a story hang together: whom the question is about, and how far the answer is."""

import collections
from collections.abc import Mapping, Sequence

from qa_models.babi.text.forms import Forms, Parsed

_FAR = 4  # Longer chains count as this long, since few stories show each length.


class Plot:
    """A story and its question, as traits that can be compared with those of training stories.

    Two names are one step apart if a statement has both. In "Mary got the milk. John went to the
    garden." no chain leads from the milk to the garden, so a model whose training stories always
    had one cannot be trusted to say where the milk is.

    Attributes:
        sentences: For the question and then each statement, the name in each slot. A name is in
            lower case, and has one spelling throughout.
    """

    def __init__(self, forms: Forms, question: Parsed, statements: Sequence[Parsed]) -> None:
        self._forms, self._form = forms, question.form
        self._words = {word for form, _ in statements for word in form.split()}
        self._names: dict[str, str] = {}
        named = {
            sentence: [
                self._name(name.casefold(), kind)
                for name, kind in zip(sentence.names, forms.slots(sentence.form), strict=True)
            ]
            for sentence in dict.fromkeys([*statements, question])
        }
        self.sentences = [named[sentence] for sentence in (question, *statements)]
        self._links = collections.defaultdict(set)
        for sentence in set(statements):
            for name in named[sentence]:
                self._links[name].update(named[sentence])
        self._steps = [self._steps_from(name) for name in named[question]]

    def question_traits(self) -> list[str]:
        """Returns how far the question's names are from each other, or that they are untold."""
        return [
            trait for slot, name in enumerate(self.sentences[0]) for trait in self._to(name, slot)
        ]

    def answer_traits(
        self, answer: Sequence[str], standing_for: Mapping[str, tuple[str, int]] | None = None
    ) -> list[str]:
        """Returns what an answer is made of, and how far its names are from the question's.

        `standing_for` has the name and the kind that some of its tokens stand for.
        """
        traits, shape, words = [], [], [word.casefold() for word in answer]
        for word in words:
            name, kind = (standing_for or {}).get(word) or (word, self._forms.kind_of.get(word))
            if kind is None:
                shape.append(word if word in self._words else f"({word})")
            else:
                shape.append(f"{self._forms.kinds[kind][0]}#{words.index(word)}")
                traits += self._to(self._name(name, kind), "answer")
        return [f"{self._form} {' '.join(shape)}", *traits]

    def is_told(self, name: str) -> bool:
        """Whether a statement has the name."""
        return name in self._links

    def _name(self, word: str, kind: int) -> str:
        if word not in self._names:
            alike = (
                self._names[one] for one in self._forms.spellings(word, kind) if one in self._names
            )
            self._names[word] = next(alike, word)
        return self._names[word]

    def _to(self, name: str, role: int | str) -> list[str]:
        unlinked = "apart" if self.is_told(name) else "untold"
        return [
            f"{self._form} {slot} to {role}: {steps.get(name, unlinked)}"
            for slot, steps in enumerate(self._steps)
        ]

    def _steps_from(self, start: str) -> dict[str, int]:
        steps, waiting = ({start: 0}, [start]) if self.is_told(start) else ({}, [])
        for name in waiting:
            new = [other for other in self._links[name] if other not in steps]
            steps |= dict.fromkeys(new, min(steps[name] + 1, _FAR))
            waiting += new
        return steps
