from experiments.bench_serving import measure, memory
from tests.fakes import FakeReader


def test_no_way_of_asking_is_timed_on_a_question_that_was_asked_before():
    model, questions = FakeReader(), [f"q{number}" for number in range(40)]
    rows = measure(model, [(question, "a passage") for question in questions])
    assert [row.name for row in rows] == ["answer_batch", "serve, 1 client", "serve, 32 clients"]
    asked = sorted(question for batch in model.batches for question in batch if question[0] == "q")
    assert asked == sorted(questions)
    assert all(0 < row.median_ms <= row.p99_ms for row in rows[1:])


def test_memory_is_read_after_each_step_of_different_requests():
    model, questions = FakeReader(), [f"q{number}" for number in range(25)]
    gib = memory(model, [(question, "a passage") for question in questions], step=10)
    assert list(gib) == [0, 10, 20, 25]
    assert set(questions) <= {question for batch in model.batches for question in batch}
