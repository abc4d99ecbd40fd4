import pytest

from qa_models.babi.data.generator import TASKS, generate

OPPOSITE = {"north": "south", "south": "north", "east": "west", "west": "east"}


def solve(task, question, context):
    """Answers from the text alone, without the generator's world."""
    places, loads, trails, receivers, sides = {}, {}, {}, {}, {}
    for who, verb, *rest in (line.rstrip(".").split() for line in context.splitlines()):
        load = loads.setdefault(who, [])
        if who == "The":
            sides[rest[1], rest[-1]], sides[OPPOSITE[rest[1]], verb] = verb, rest[-1]
        elif rest[0] == "to":
            places[who] = rest[-1]
            for thing in load:
                trails[thing].append(rest[-1])
        elif verb in ("took", "lifted"):
            load.append(rest[1])
            trails.setdefault(rest[1], [places[who]])
        else:
            load.remove(rest[1])
            if verb == "handed":
                receivers[rest[1]] = rest[-1]
                loads.setdefault(rest[-1], []).append(rest[1])
    words = question.rstrip("?").split()
    return {
        1: lambda: places[words[-1]],
        2: lambda: trails[words[-1]][-1],
        3: lambda: trails[words[3]][-2],
        4: lambda: sides[words[2], words[-1]],
        5: lambda: receivers[words[-1]],
        6: lambda: "yes" if places[words[1]] == words[-1] else "no",
        7: lambda: ["none", "one", "two", "three"][len(loads[words[-2]])],
        8: lambda: ",".join(loads[words[-2]]) or "nothing",
    }[task]()


@pytest.mark.parametrize("task", TASKS)
def test_every_answer_follows_from_its_story(task):
    examples = generate(task, "train", 200)
    assert len({example.id for example in examples}) == 200
    assert len({example.answers for example in examples}) > 1
    for example in examples:
        assert example.answers[0].text == solve(task, example.question, example.context)


def test_stories_are_the_same_every_time_and_differ_between_splits():
    assert generate(1, "train", 20) == generate(1, "train", 20) != generate(1, "test", 20)
