import asyncio

from qa_models.errors import InputError
from qa_models.serving.schema import Query
from qa_models.serving.service import ModelService
from tests.fakes import FakeReader


def send_together(*queries):
    """Returns the questions of each batch that the model got, and each query's outcome."""
    model = FakeReader()
    service = ModelService(model)
    model.batches.clear()  # Of the warm-up.

    async def send():
        return await asyncio.gather(*map(service.answer, queries), return_exceptions=True)

    outcomes = asyncio.run(send())
    return model.batches, outcomes


def query(question, context="one three", **options):
    return Query(question=question, context=context, **options)


def test_requests_that_arrive_together_are_one_batch():
    batches, replies = send_together(query("a", "x"), query("b", "y"), query("c", "z"))
    assert batches == [["a", "b", "c"]]
    assert [reply.answers[0].text for reply in replies] == ["x", "y", "z"]


def test_each_request_keeps_its_own_options():
    batches, replies = send_together(
        query("a", explain=True), query("b", top_k=2), query("c", min_score=0.9)
    )
    assert batches == [["a", "c"], ["b"]]
    assert [len(reply.answers) for reply in replies] == [1, 2, 0]
    assert [reply.explanation is not None for reply in replies] == [True, False, False]


def test_a_bad_request_does_not_fail_its_batch_mates():
    _, (first, refused, crashed, last) = send_together(
        query("a", "x"), query("refuse"), query("crash"), query("b", "y")
    )
    assert (type(refused), type(crashed)) == (InputError, RuntimeError)
    assert (first.answers[0].text, last.answers[0].text) == ("x", "y")


def test_a_refusal_does_not_break_up_its_batch():
    batches, _ = send_together(query("a"), query("refuse"), query("b"))
    assert batches == [["a", "b"]]


def test_a_very_long_passage_is_read_apart():
    batches, _ = send_together(query("a"), query("b"), query("long", "x" * 10**6), query("c"))
    assert sorted(batches) == [["a", "b", "c"], ["long"]]


def test_a_batch_is_bounded():
    batches, _ = send_together(*[query("a")] * 100)
    assert [len(batch) for batch in batches] == [64, 36]
    batches, _ = send_together(*[query("a", "x" * 15_000)] * 8)
    assert [len(batch) for batch in batches] == [6, 2]
