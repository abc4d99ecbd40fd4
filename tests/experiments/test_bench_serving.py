from experiments.bench_serving import measure
from tests.fakes import FakeReader


def test_every_way_of_asking_answers_every_question():
    model, questions = FakeReader(), [f"q{number}" for number in range(40)]
    rows = measure(model, [(question, "a passage") for question in questions])
    assert [row.name for row in rows] == ["answer_batch", "serve, 1 client", "serve, 32 clients"]
    asked = sorted(question for batch in model.batches for question in batch)
    assert asked == sorted(questions * 6)  # Each row warms up, and is then timed.
    assert all(0 < row.median_ms <= row.p99_ms for row in rows[1:])
