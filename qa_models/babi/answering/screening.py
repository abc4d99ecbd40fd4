"""Holds a story against what the model was taught, and puts known names in place of new ones."""

import collections
import difflib
import functools
import itertools
from collections.abc import Iterable, Sequence

from qa_models.babi.text.forms import Forms, Parsed
from qa_models.babi.text.plots import Plot
from qa_models.babi.text.tokens import sentence_spans, stem

UNSETTLED = "The story does not settle this question in any way that the model was taught."

_QUOTED = 120  # Characters.
_PLAIN_NAME = 2  # Words. A longer name must have capitals, or come up twice.


class _Untaught(Exception):
    """Why the model cannot be trusted with a story."""


class Screening:
    """One story and its question, as a model with these forms should read them.

    Attributes:
        doubt: Why the model should give no answer, whatever it writes. Empty if it may answer.
        sentences: The tokens of the question and of each statement, with known names standing in
            for new ones. Empty if the story could not be read as forms and names.
    """

    def __init__(self, forms: Forms, question: str, context: str) -> None:
        self._forms = forms
        self._texts = [question.strip(), *(context[a:b] for a, b in sentence_spans(context))]
        self._lessons: list[Sequence[str]] = []
        self._replaced: dict[str, tuple[str, int]] = {}  # A stand-in's own name, with its kind.
        self._written: dict[str, list[str]] = collections.defaultdict(list)
        self.doubt = ""
        self.sentences: list[list[str]] = []
        try:
            parse = functools.cache(self._parse)
            self._parsed = [parse(text, "." if n else "?") for n, text in enumerate(self._texts)]
            self._plot = Plot(forms, self._parsed[0], self._parsed[1:])
            self.sentences = self._with_stand_ins(self._kinds())
            self._lessons = self._fitting_lessons()
        except _Untaught as reason:
            self.doubt = str(reason)

    def fits(self, answer: Sequence[str]) -> bool:
        """Whether training answered such a question with such tokens as the network has written."""
        if not answer or not self._lessons:
            return False
        traits = self._plot.answer_traits(answer, self._replaced)
        return any(all(trait in lesson for trait in traits) for lesson in self._lessons)

    def restored(self, answer: Iterable[str]) -> list[str]:
        """Returns the tokens that the network has written, with the story's own names."""
        own = {
            word: self._answered_as(name, kind) or min(self._written[name], key=len)
            for word, (name, kind) in self._replaced.items()
        }
        return [own.get(word.casefold(), word) for word in answer]

    def _answered_as(self, name: str, kind: int) -> str:
        pairs = self._forms.answered_as.items() if self._forms.kind_of.get(name) == kind else ()
        return next((answer for told, answer in pairs if name in (told, answer)), "")

    def _parse(self, text: str, stop: str) -> Parsed:
        if parsed := self._forms.parse(text, stop):
            return parsed
        nearest = self._nearest(text, (form for form in self._forms.examples if form[-1] == stop))
        raise _Untaught(
            f"The model never saw a {'question' if stop == '?' else 'sentence'} like "
            f"{_quoted(text)} The nearest form that it knows is {nearest}"
        )

    def _nearest(self, text: str, forms: Iterable[str]) -> str:
        """Returns an example of the form with the most words in common, and then most letters."""
        text = text[:_QUOTED]
        own = self._forms.blanked(self._forms.words(text))
        examples = {form: " ".join(self._forms.examples[form][:-1]) + form[-1] for form in forms}

        def likeness(form: str) -> list[float]:
            pairs = (own, form.split()[:-1]), (text, examples[form])
            return [difflib.SequenceMatcher(None, *pair).ratio() for pair in pairs]

        return _quoted(examples[max(examples, key=likeness)])

    def _kinds(self) -> dict[str, int]:
        """Returns each name's kind, unless a name has two, or may be a name with more words."""
        kinds: dict[str, int] = {}
        first: dict[str, int] = {}  # The sentence that brings each name in.
        for number in (*range(1, len(self._texts)), 0):
            form, written = self._parsed[number]
            slots = zip(self._plot.sentences[number], written, self._forms.slots(form), strict=True)
            for name, spelling, kind in slots:
                self._written[name].append(spelling)
                first.setdefault(name, number)
                if kinds.setdefault(name, kind) != kind:
                    raise _Untaught(
                        f"In {_quoted(self._texts[number])}, the model can only take "
                        f"{_quoted(spelling)} for a name like {_quoted(self._forms.kinds[kind][0])}"
                        f", but in {_quoted(self._texts[first[name]])} it is one like "
                        f"{_quoted(self._forms.kinds[kinds[name]][0])}."
                    )
        for name in kinds:
            if name not in self._forms.kind_of and self._may_be_more(name, kinds):
                text, spelling = self._texts[first[name]], self._written[name][0]
                nearest = self._nearest(text, [self._parsed[first[name]].form])
                raise _Untaught(
                    f"In {_quoted(text)}, the model cannot tell whether {_quoted(spelling)} is one "
                    f"name. The nearest form that it knows is {nearest}"
                )
        return kinds

    def _may_be_more(self, name: str, kinds: dict[str, int]) -> bool:
        """Tells "Tom never", "garden quickly" and "shop at noon" from "living room"."""
        words, kind, written = name.split(), kinds[name], self._written[name]
        cuts = range(1, len(words))
        starts, ends = [" ".join(words[:n]) for n in cuts], [" ".join(words[n:]) for n in cuts]
        capitals = {word[0].isupper() for word in written[0].split()}
        if self._forms.is_proper(kind):
            doubtful = len(capitals) > 1
        else:
            doubtful = len(written) == 1 and kind in map(self._forms.kind_of.get, starts)
        long = len(words) > _PLAIN_NAME and len(written) == 1 and capitals != {True}
        return doubtful or long or kind in map(kinds.get, starts + ends)

    def _with_stand_ins(self, kinds: dict[str, int]) -> list[list[str]]:
        """When a kind's known names run out, a number stands in, which only a memory can follow."""
        forms = self._forms
        known = {
            name
            for name, written in self._written.items()
            if all(forms.kind_of.get(one.casefold()) == kinds[name] for one in written)
            and not self._answered_as(name, kinds[name])  # One stand-in serves for both spellings.
        }
        taken = {stem(word) for name in known for word in forms.spellings(name, kinds[name])}
        numbers, stand_ins = (f"{number:05x}" for number in itertools.count()), {}
        for name, kind in kinds.items():
            if name not in known:
                free = itertools.chain(map(str.casefold, forms.kinds[kind]), numbers)
                word = next(one for one in free if stem(one) not in taken)
                taken.update(map(stem, forms.spellings(word, kind)))
                stand_ins[name], self._replaced[word] = word, (name, kind)
        return [
            forms.filled(form, map(stand_ins.get, names, written))
            for (form, written), names in zip(self._parsed, self._plot.sentences, strict=True)
        ]

    def _fitting_lessons(self) -> list[Sequence[str]]:
        """Returns the tasks that had all of the story's forms and traits together."""
        question, told = self._parsed[0], {form for form, _ in self._parsed}
        asking = [lesson for lesson in self._forms.lessons if question.form in lesson]
        if not (lessons := [lesson for lesson in asking if told.issubset(lesson)]):
            best = max(asking, key=lambda lesson: len(told.intersection(lesson)))
            text = next(t for t, one in zip(self._texts, self._parsed) if one.form not in best)  # noqa: B905
            known = (form for form in best if form in self._forms.examples and form[-1] == ".")
            nearest = self._nearest(text, known)
            raise _Untaught(
                f"The model never saw a sentence like {_quoted(text)} together with this question "
                f"and the rest. The nearest form that it knows there is {nearest}"
            )
        traits = set(self._plot.question_traits())
        if fitting := [lesson for lesson in lessons if traits.issubset(lesson)]:
            return fitting
        asked = zip(self._plot.sentences[0], question.names, strict=True)
        if untold := [repr(written) for name, written in asked if not self._plot.is_told(name)]:
            raise _Untaught(
                f"The story cannot answer this, since it never mentions {' or '.join(untold)}."
            )
        raise _Untaught(UNSETTLED)


def _quoted(text: str) -> str:
    return repr(text if len(text) <= _QUOTED else text[:_QUOTED] + "...")
