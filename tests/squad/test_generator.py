import itertools

from qa_models.squad.data.generator import generate
from qa_models.squad.data.metrics import f1

TRAIN, DEV = generate()


def test_the_sample_is_always_the_same_and_dev_passages_are_held_out():
    assert generate() == (TRAIN, DEV)
    assert len({example.id for example in TRAIN + DEV}) == 4500
    assert not {example.context for example in TRAIN} & {example.context for example in DEV}


def test_unanswerable_questions_are_added_to_the_same_passages():
    _, dev = generate(unanswerable=True)
    assert [example for example in dev if not example.unanswerable] == DEV
    added = [example for example in dev if example.unanswerable]
    assert (len(added), {example.answers for example in added}) == (200, {()})
    assert not {(e.question, e.context) for e in added} & {(e.question, e.context) for e in DEV}


def test_each_answer_stands_where_it_says():
    assert all(e.context.startswith(e.answers[0].text, e.answers[0].start) for e in TRAIN + DEV)


def test_no_span_serves_a_reader_that_ignores_the_question():
    """Such a reader gives one span a passage. Even the best one scores badly."""
    total, examples = 0.0, DEV[:25]
    for context, asked in itertools.groupby(examples, key=lambda example: example.context):
        words, answers = context.split(), [example.answers[0].text for example in asked]
        spans = itertools.combinations(range(len(words) + 1), 2)
        total += max(sum(f1(" ".join(words[a:b]), text) for text in answers) for a, b in spans)
    assert total / len(examples) < 0.35
