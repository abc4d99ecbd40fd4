import pickle

from qa_models.squad.text.encoding import read_question as read
from qa_models.squad.training.passage_search import PassageSearch

TEXTS = "The hive has bees.", "The mill grinds rye.", "Bees sting, and the mill has bees and rye."


def best(search, question):
    return [" ".join(hit.words[:2]) for hit in search.best(read(question), 2)]


def test_the_passage_with_most_of_the_questions_words_comes_first_in_every_process():
    search = PassageSearch(list(map(read, TEXTS)))
    for one in search, pickle.loads(pickle.dumps(search)):
        assert best(one, "Which mill grinds rye") == ["The mill", "Bees sting"]


def test_words_that_no_passage_has_or_that_very_many_have_find_nothing():
    assert best(PassageSearch(list(map(read, TEXTS * 40))), "the lighthouse") == []
