import pytest

from qa_models import Documents
from qa_models.errors import InputError
from tests.fakes import FakeStoryModel

QUESTION = "When is the filter changed?"
MANUALS = {
    "care/pump.md": "# Care\n## Filter\nThe filter is changed after 90 days, or 500 hours.",
    "oven.txt": "The lamp is changed after 3 years.",
    "fan.txt": "The filter is changed after 90 days, says the maker of this fan.",
}
LONG = "Open the lid of the pump, lift the basket out, rinse it well and then leave it to dry"


def test_an_answer_says_where_it_came_from(write, index):
    write(MANUALS)
    found = index().answer(QUESTION)
    assert (found.text, found.place) == ("90", "care/pump.md, Care > Filter")
    assert found.passage[found.start : found.end] == "90"


def test_a_question_on_another_subject_gets_no_answer_unless_one_is_asked_for(write, index):
    write(MANUALS)
    documents, question = index(), "When was Australia's capital changed?"
    assert documents.candidates(question) == []
    assert (documents.answer(question).text, documents.answer(question).end) == ("", 0)
    assert documents.answer(question, min_score=0).text
    assert documents.answer("Xylophones?", min_score=0).text == ""


@pytest.mark.parametrize("question", ['lamp AND NOT "oven', "kind:note lamp*", "-lamp^2 (\0\ud800"])
def test_a_question_is_never_read_as_query_syntax(write, index, question):
    write(MANUALS)
    assert [hit.source for hit in index().search(question)] == ["oven.txt"]


def test_a_hits_score_says_how_much_of_the_question_it_holds(write, index):
    write(MANUALS)
    documents = index()
    whole, part = (documents.search(q)[0].score for q in ("lamp years", "lamp years zebra quartz"))
    assert 0 < 2 * part < whole <= 1


def test_a_files_name_counts_among_its_words(write, index):
    write({"dryer.txt": "Clean it after 5 uses.", "washer.txt": "Clean it after 30 uses."})
    assert index().search("When do I clean the washers?")[0].source == "washer.txt"


def test_search_by_meaning_finds_what_shares_no_word(write, index, make):
    write({"a.txt": "The automobile is red.", "b.txt": "The hound is brown."})
    assert index().search("Which car?") == []
    assert index(embedder=make.embedder()).search("Which car?")[0].source == "a.txt"


@pytest.mark.parametrize("hybrid", [False, True])
def test_copies_take_one_place_but_a_different_number_is_no_copy(write, index, make, hybrid):
    write({f"copy{n}.txt": f"{LONG} for 2 hours." for n in range(50)})
    write({"a.md": f"*{LONG}*\nfor 2 hours.", "b.txt": f"{LONG} for 9 hours or so, in all."})
    documents = index(embedder=make.embedder()) if hybrid else index()
    assert ["2 hours" in hit.passage for hit in documents.search("pump lid")] in (
        [True, False],
        [False, True],
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (f"{LONG} for a week.", f"{LONG} for a year."),
        (f"{LONG}. Dogs are allowed.", f"{LONG}. Dogs are not allowed."),
        (f"{LONG}, 2 times in 9 days.", f"{LONG}, 9 times in 2 days."),
        (f"{LONG} at 5 degrees.", f"{LONG} at -5 degrees."),
        (f"# Covered\n{LONG}.", f"# Not covered\n{LONG}."),
    ],
)
def test_a_passage_that_says_anything_else_is_no_copy(write, index, one, other):
    write({"a.md": one, "b.md": other})
    assert {hit.source for hit in index().search("pump lid")} == {"a.md", "b.md"}


def test_a_folders_name_counts_among_the_words(write, index):
    write({"leeds/office.md": "It opens at 8.", "york/office.md": "It opens at 9 or so."})
    assert index().search("When does the York office open?")[0].source == "york/office.md"


@pytest.mark.parametrize("hybrid", [False, True])
def test_a_source_limits_a_question_to_a_file_or_a_folder(write, index, make, folder, hybrid):
    write({"a.txt": "Pump 1.", "york/a.txt": "Pump 1.", "york/b.txt": "Pump 2.", "yorks.txt": "3"})
    documents = index(embedder=make.embedder()) if hybrid else index()

    def found(source):
        return sorted(hit.source for hit in documents.search("pump", source=source))

    assert found("york") == found("./york/") == found(folder / "york")
    assert found("york") == ["york/a.txt", "york/b.txt"]
    assert found("a.txt") == ["a.txt"]
    assert documents.answer("pump", 0, source="york/b.txt").text == "2"
    assert [a.source for a in documents.candidates("pump", 5, 0, source="york/a.txt")] == [
        "york/a.txt"
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [("a", "names no file"), ("", "names no file"), ("../", "no file"), ("b.png", "was skipped")],
)
def test_a_source_that_is_not_indexed_is_refused(write, index, source, message):
    write({"a.txt": "Pump 1.", "b.png": ""})
    with pytest.raises(InputError, match=message):
        index().answer("pump", source=source)


@pytest.mark.parametrize("question", ["\u200b", " \u200e\ufeff", "\0\ufe0f"])
def test_a_question_of_invisible_characters_is_empty(write, index, question):
    write(MANUALS)
    with pytest.raises(InputError, match="question is empty"):
        index().check(question)


def test_a_story_model_is_refused(folder):
    with pytest.raises(InputError, match="bAbI"):
        Documents(folder, FakeStoryModel())
