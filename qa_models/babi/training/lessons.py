"""Learns the forms of a run's training stories, and what each task showed of them."""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Collection, Iterable, Sequence

from qa_models.babi.text.forms import SLOT, Forms, Parsed, unclosed
from qa_models.babi.text.kinds import WordedExample, Words, find_kinds
from qa_models.babi.text.phrases import find_phrases
from qa_models.babi.text.plots import Plot
from qa_models.babi.text.tokens import join_phrases, sentence_spans, sentence_tokens, tokenize
from qa_models.inputs.examples import Example

# If more questions than this come with a form that no other story has, the stories are free text,
# and most new ones would be turned away.
_MOST_NOVEL = 0.05
_NO_CHANCE = 20  # Stories, too many to share a name by chance.


def learn_forms(tasks: Collection[Sequence[Example]], start: Forms | None = None) -> Forms | None:
    """Returns the tasks' forms, with those of the run to start from. Free text has none."""
    start = start or Forms((), {})
    phrases = set(start.kind_of).union(*map(find_phrases, tasks))

    @functools.cache
    def words(text: str, stop: str = ".") -> Words:
        return tuple(join_phrases(sentence_tokens(text, stop), phrases))

    def worded(example: Example) -> WordedExample:
        statements = [words(example.context[a:b]) for a, b in sentence_spans(example.context)]
        answer = join_phrases(tokenize(example.answers[0].text.casefold()), phrases)
        return WordedExample(words(example.question, "?"), statements, tuple(answer))

    split = [list(map(worded, task)) for task in tasks]
    kinds = find_kinds(split, ([name.casefold() for name in kind] for kind in start.kinds))
    names = set().union(*kinds)
    examples: dict[str, Sequence[str]] = {}
    slots, spellings = collections.defaultdict(set), collections.defaultdict(set)

    @functools.cache
    def parse(sentence: Words, stop: str) -> Parsed:
        marks = [SLOT if word in names else word for word in map(str.casefold, unclosed(sentence))]
        form, places = " ".join([*marks, stop]), [i for i, m in enumerate(marks) if m == SLOT]
        examples.setdefault(form, sentence)
        for place in places:
            slots[sentence[place].casefold()].add((form, place))
            if stop == ".":  # Some of bAbI's questions write a person in lower case.
                spellings[sentence[place].casefold()].add(sentence[place])
        return Parsed(form, tuple(sentence[place] for place in places))

    for form, sentence in start.examples.items():
        parse(tuple(sentence), form[-1])
    parsed = [
        [[parse(one.question, "?"), *(parse(each, ".") for each in one.statements)] for one in task]
        for task in split
    ]
    stories = [example.group or example.context for task in tasks for example in task]
    if _are_free(stories, [one for task in parsed for one in task], start.examples):
        return None

    written = {name: max(own) for name, own in spellings.items()}
    written |= {name.casefold(): name for kind in start.kinds for name in kind}
    labels = {kind[0].casefold() for kind in start.kinds}  # The old lessons know a kind by these.
    ranked = sorted(names, key=lambda name: (name not in labels, -len(slots[name]), name))
    forms = Forms([[written[name] for name in ranked if name in kind] for kind in kinds], examples)
    forms = dataclasses.replace(
        forms,
        examples={form: _made_up(forms, form) for form in examples},
        answered_as=start.answered_as | _answered_as(itertools.chain(*split), forms.kind_of),
    )
    lessons = list(start.lessons)
    for task, sentences in zip(split, parsed, strict=True):
        traits: set[str] = set()
        for example, (question, *statements) in zip(task, sentences, strict=True):
            plot = Plot(forms, question, statements)
            traits.update(form for form, _ in (question, *statements))
            traits.update(plot.question_traits(), plot.answer_traits(example.answer))
        lessons.append(sorted(traits))
    return dataclasses.replace(forms, lessons=lessons)


def _made_up(forms: Forms, form: str) -> list[str]:
    """Returns a form's example with other names, so that a run folder quotes no one's stories."""
    names = [itertools.cycle(kind) for kind in forms.kinds]
    return forms.filled(form, [next(names[kind]) for kind in forms.slots(form)])


def _answered_as(examples: Iterable[WordedExample], kind_of: dict[str, int]) -> dict[str, str]:
    """Pairs "mice" with "mouse": it alone is in every story that lacks its answer, "mouse"."""
    lacking = collections.defaultdict(list)
    for _, statements, answer in examples:
        if len(answer) == 1 and (name := answer[0]) in kind_of:
            told = {word.casefold() for words in statements for word in words}
            if name not in told:
                lacking[name].append({word for word in told if kind_of.get(word) == kind_of[name]})
    always = {
        name: set.intersection(*told) for name, told in lacking.items() if len(told) >= _NO_CHANCE
    }
    return {told.pop(): name for name, told in always.items() if len(told) == 1}


def _are_free(stories: list[str], parsed: list[list[Parsed]], known: Collection[str]) -> bool:
    used_by = collections.defaultdict(set)
    for story, sentences in zip(stories, parsed, strict=True):
        for form, _ in sentences:
            used_by[form].add(story)
    novel = {form for form, users in used_by.items() if len(users) == 1 and form not in known}
    unlike = sum(any(form in novel for form, _ in sentences) for sentences in parsed)
    return unlike > _MOST_NOVEL * len(parsed)
