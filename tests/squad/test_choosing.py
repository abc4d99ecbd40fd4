"""What is given as the answer, for pointers that are set by the test."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_models.answer import Passage
from qa_models.squad.answering import choosing
from qa_models.squad.answering.reading import Reading
from qa_models.squad.answering.scoring import PRIOR, Calibration
from qa_models.squad.config import SquadConfig
from qa_models.squad.text.encoding import read_question
from qa_models.squad.text.passages import PreparedPassage

CONFIG = SquadConfig(no_answer=True, max_answer_tokens=30)
FITTED = Calibration(PRIOR | {"bias": 2.0, "pointers": 2.0})
HANDBOOK = """Staff handbook

Booking leave

Log in to the portal and choose Leave. Acme does not pay out unused days, e.g. Mondays.

We use these third party suppliers:
- Nimbus Hosting
  - in two regions
- PayRight

Not covered

- Flood damage
- Wear and tear

Q: How do I reset my password?
A: Run reset --self from any terminal.

To claim expenses:

1. Keep the receipt.

2. Send it to finance.

4.2 The deposit is £500. It is held by the agent.
"""
ROWS = "Tier: 1; Cap: $500 a year; Fee: 2%\n\nTier: 2; Cap: $900 a year; Fee: 3%"
PIPES = "| Tier | Cap |\n|---|---|\n| 1 | $500 a year |\n| 2 | $900 a year |"


def reading(question, passage, chances, odds=5.0):
    """Returns a reading whose pointers give these chances to the ends of these quotations."""
    passage = PreparedPassage(passage) if isinstance(passage, str) else passage
    pointer = np.full((2, len(passage.tokens.words)), 1e-6)
    for quote, chance in chances.items():
        start = passage.context.index(quote)
        pointer[(0, 1), passage.tokens.covering(start, start + len(quote))] += chance
    pointer /= pointer.sum(axis=1, keepdims=True)
    return Reading(passage, question, read_question(question), pointer, np.full((1, 2), odds))


def answers(question, passage, chances, top_k=1, config=CONFIG):
    return choosing.in_passage(reading(question, passage, chances), config, FITTED, top_k)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("question", "pointed", "kind", "text"),
    [
        ("deposit", "£500", "phrase", "£500"),
        ("is the deposit large?", "£500", "sentence", "The deposit is £500."),
        (
            "Are days paid out?",
            "Acme",
            "sentence",
            "Acme does not pay out unused days, e.g. Mondays.",
        ),
        (
            "how do I book leave?",
            "Booking leave",
            "sentence",
            "Log in to the portal and choose Leave.",
        ),
        ("how do i get a new login", "Q", "sentence", "Run reset --self from any terminal."),
        ("how do i get a new login", "reset --self", "phrase", "reset --self"),
        ("how to claim", "the receipt", "list", "1. Keep the receipt.\n\n2. Send it to finance."),
        ("What is the section called?", "Booking leave", "phrase", "Booking leave"),
        *(
            (question, pointed, "list", "- Nimbus Hosting\n  - in two regions\n- PayRight")
            for question, pointed in [
                ("which suppliers do we use?", "third party suppliers"),
                ("which suppliers do we use?", "Nimbus Hosting"),
                ("vendors", "Nimbus Hosting\n  - in two regions\n- PayRight"),
            ]
        ),
    ],
)
def test_an_answer_is_as_long_as_its_question_needs(question, pointed, kind, text, newline):
    passage, pointed, text = (one.replace("\n", newline) for one in (HANDBOOK, pointed, text))
    (answer,) = answers(question, passage, {pointed: 1})
    assert (answer.kind, answer.text) == (kind, text)
    assert passage[answer.start : answer.end] == text


def test_an_item_comes_with_the_heading_or_the_words_that_decide_its_sense():
    (answer,) = answers("is flood covered?", HANDBOOK, {"Flood": 1})
    assert (answer.text, answer.heading) == ("Flood damage", "Not covered")
    (answer,) = answers("can i smoke", "You may not:\n(a) sublet;\n(b) smoke.", {"smoke": 1})
    assert answer.text == "You may not:\n(a) sublet;\n(b) smoke."


@pytest.mark.parametrize("table", [ROWS, PIPES])
def test_a_cell_comes_whole_and_is_never_the_question_itself(table):
    (answer,) = answers("cap for tier 2", table, {"2": 0.6, "$900": 0.4})
    assert (answer.kind, answer.text) == ("phrase", "$900 a year")


@pytest.mark.parametrize("table", [ROWS, PIPES])
def test_the_row_and_the_column_that_are_named_win_a_close_call(table):
    (answer,) = answers("what is the cap for tier 2?", table, {"$500": 0.6, "$900": 0.4})
    assert answer.text == "$900 a year"
    assert answers("tier 2 fee", ROWS, {"$900": 0.6, "3%": 0.4})[0].text == "3%"


SSO = "| Feature | Basic | Pro |\n|---|---|---|\n| SSO | No | Yes |\n| Log | | Kept |"
FAQ = "Q: I lost my badge. What now?\nA: Tell reception.\n\n**Can I swap?**\nAsk HR."


@pytest.mark.parametrize(
    ("question", "passage", "pointed", "text"),
    [
        ("contact", "Contact\nInes Varga\n\nShe is quick.", "Ines Varga", "Ines Varga"),
        ("late fee", "Late fee:\n\nNone\n\nDeposit:\n\n£5", "None", "None"),
        ("can i go", "You may go, if\nHR agrees by Jan. 31.", "may",
         "You may go, if\nHR agrees by Jan. 31."),
        ("can't I keep pets", "Do not:\n(a) sublet;\n(b) keep pets.", "Do not:",
         "Do not:\n(a) sublet;\n(b) keep pets."),
        ("which grade pays £9?", "Grade: A; Pay: £9\nGrade: B; Pay: £12", "A", "A"),
        ("desk price", "Item: Desk; Price: $5; Max. load: 9\nItem: Bin; Price: $1", "$5", "$5"),
        ("which clause has the rent?", "4.2 No pets.\n4.3 Rent is due.", "4.3", "4.3"),
        ("suppliers", "We use these suppliers:\n- Nimbus\n- Lumen", "Nimbus", "- Nimbus\n- Lumen"),
        ("how do i reset", "To reset:\n- Unplug it.\n- Wait.", "Unplug", "- Unplug it.\n- Wait."),
        ("which plans cost $12?", "- Basic is $5\n- Pro is $12", "Pro", "Pro"),
        ("What is step 2?", "1. Open.\n2. Brush.\n3. Shut.", "Open.\n2. Brush.\n3. Shut.",
         "Brush."),
        ("lost my badge", FAQ, "I lost my badge.", "Tell reception."),
        ("can i swap", FAQ, "Can I swap", "Ask HR."),
        ("how to be ill", "Sick leave\n----------\n\nPhone us.", "----------", "Phone us."),
        ("how to count", "Run:\n\n```sh\n# all\ncat a | wc\n```\n", "cat a | wc", "cat a | wc"),
        ("unused days paid out?", "Acme does not pay them.", "Acme", "Acme does not pay them."),
        ("travel budget", "Parking: £40\nTravel: £90", "£40\nTravel: £90", "£90"),
    ],
)  # fmt: skip
def test_everyday_layouts_give_whole_answers(question, passage, pointed, text):
    assert answers(question, passage, {pointed: 1, text: 0.1})[0].text == text


def test_an_answer_that_runs_into_the_next_list_is_the_first_one():
    both = HANDBOOK[HANDBOOK.index("Nimbus") : HANDBOOK.index("\n\nQ:")]
    best, other = answers("which suppliers do we use?", HANDBOOK, {both: 1}, 2)
    assert best.text == "- Nimbus Hosting\n  - in two regions\n- PayRight"
    assert other.score < 0.05


def test_outer_headings_and_the_names_of_columns_are_shown_too():
    passage = "## Not covered\n\n### Fire\n\nSparks.\n\n### Water\n\nDamage from floods."
    assert answers("is flood covered", passage, {"floods": 1})[0].heading == "Not covered > Water"
    assert answers("does basic have sso", SSO, {"No": 1})[0].heading == "| Feature | Basic | Pro |"


def test_a_hits_answer_never_reaches_into_its_title():
    hit = Passage(passage="- Flood damage\n- Theft", source="a.md", heading="Not covered:")
    read = reading("is flood covered", PreparedPassage.of_hit(hit), {"Flood": 1})
    assert choosing.in_hits([read], [hit], CONFIG, FITTED, 1)[0].text == "Flood damage"


def test_where_only_the_sentence_is_sure_the_sentence_is_given():
    words = "Ada", "Bo", "Cy", "Dev", "Eli", "Flo"
    passage = f"It rained. {' saw '.join(words)} there. It snowed."
    (answer,) = answers("Who came?", passage, dict.fromkeys(words, 1))
    assert (answer.kind, answer.text) == ("sentence", f"{' saw '.join(words)} there.")


def test_a_runner_up_is_no_function_word_and_no_sections_number():
    found = answers("deposit", HANDBOOK, {"£500": 7, "4.2": 1, "by the": 1, "agent": 1}, 9)
    assert found[0].text == "£500"
    assert not {"4.2", "by the", "the"} & {answer.text for answer in found}


def test_the_reports_readers_give_their_pointers_span():
    (answer,) = answers("Are days paid out?", HANDBOOK, {"Acme": 1}, config=SquadConfig())
    assert answer.text == "Acme"


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*HANDBOOK.splitlines(), *ROWS.split(), *"\n\n|:-#?.", "- ", "Q: "])),
    st.sampled_from(["deposit", "is it paid", "how do i go", "which suppliers"]),
    st.integers(0, 99),
)
def test_rivals_are_slices_apart_whose_scores_add_up_to_one_at_most(lines, question, seed):
    passage = PreparedPassage("\n".join(lines) + " x" * (seed % 2 or not "".join(lines).strip()))
    pointer = np.random.default_rng(seed).dirichlet([0.1] * len(passage.tokens.words), 2)
    read = Reading(passage, question, read_question(question), pointer, np.full((1, 2), 9.0))
    found = choosing.in_passage(read, CONFIG, Calibration(PRIOR | {"bias": 9.0}), 5)
    scores, places = [one.score for one in found], sorted((one.start, one.end) for one in found)
    assert found and all(one.text == passage.context[one.start : one.end] != "" for one in found)
    assert scores == sorted(scores, reverse=True) and sum(scores) <= 1 + 1e-9
    assert all(end <= start for (_, end), (start, _) in itertools.pairwise(places))


def found_in(question, pointed):
    hits = [
        Passage(passage=text, source=f"{n}.txt", heading="Leave") for n, text in enumerate(pointed)
    ]
    readings = [
        reading(question, PreparedPassage.of_hit(hit), {pointed[hit.passage]: 1}) for hit in hits
    ]
    return choosing.in_hits(readings, hits, CONFIG, FITTED, 5)


def test_documents_that_disagree_both_answer_and_repeats_are_merged():
    pointed = {
        "You get 27 days.": "27 days",
        "It is 32 days.": "32 days",
        "All: 27 Days.": "27 Days",
    }
    found = found_in("how much holiday", pointed)
    assert [(one.text, one.source) for one in found[:2]] == [
        ("27 days", "0.txt"),
        ("32 days", "1.txt"),
    ]
    assert "27 Days" not in [one.text for one in found]
    assert all(one.passage[one.start : one.end] == one.text for one in found)


def test_neither_a_hits_title_nor_its_heading_is_an_answer():
    assert found_in("how much holiday", {"Leave": "Leave"}) == []
