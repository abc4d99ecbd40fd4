"""The page, in headless Chromium."""

import dataclasses

import pytest
from playwright.sync_api import expect

from tests.fakes import FakeCarefulReader, FakeReader, FakeStoryModel

pytestmark = pytest.mark.slow

STORY = "Where is Sandra?", "Daniel ran to the office.\nSandra travelled to the garden."


def ask(page, question, context):
    page.locator("#context").evaluate("(box, text) => { box.value = text }", context)
    page.get_by_label("Question").fill(question)
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(page.locator("#status")).not_to_have_text("Reading…")


def style(locator, name):
    return locator.evaluate_all("(all, name) => all.map(e => getComputedStyle(e)[name])", name)


def typed(page):
    return page.locator("#question").input_value(), page.locator("#context").input_value()


def test_the_answer_is_marked_after_emoji_accents_and_odd_spaces(visit):
    page = visit(FakeReader())
    context = "  🐝🐝 cafe\u0301\t北京\u00a0 👩‍🔬\nking🐟fisher sang"
    ask(page, "Which bird?", context)
    assert page.locator("mark").text_content() == "king🐟fisher"
    assert page.locator("#passage").text_content() == context
    assert page.locator("th.chosen").all_text_contents() == ["king🐟fisher"]
    rows = page.locator("tbody th").all_text_contents()
    assert rows == ["Which", "bird?", "answer starts", "answer ends"]
    starts = page.locator("tr.pointer").first.locator("td")
    assert starts.evaluate_all("cells => cells.map(cell => cell.title)")[-2:] == ["100.0%", "0.0%"]


def test_the_keyboard_alone_asks_and_chooses_a_runner_up(visit):
    page = visit(FakeReader())
    for _ in range(5):  # Past the link and the three examples.
        page.keyboard.press("Tab")
    page.keyboard.type("a heron and a kingfisher")
    page.keyboard.press("Tab")
    page.keyboard.type("Which bird?\n")
    expect(page.locator("mark")).to_have_text("kingfisher")
    assert page.locator("#answers .score").all_text_contents()[:2] == ["50.0%", "25.0%"]
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):  # Ask, the best, the passage, the next.
        page.keyboard.press(key)
    expect(page.locator("mark")).to_have_text("heron")
    expect(page.get_by_role("button", pressed=True)).to_contain_text("heron")


def test_markup_stays_text(visit):
    page = visit(FakeReader())
    context = "<b>bold</b> &amp; <img/src=x/onerror=alert(1)>"
    ask(page, "<i>Which</i>?", context)
    assert page.locator("#passage").text_content() == context
    assert page.locator("#answers .text").first.text_content() == "<img/src=x/onerror=alert(1)>"
    assert page.locator("main").locator("b, i, img").count() == 0


def test_a_refusal_replaces_the_last_answer(visit):
    page = visit(FakeReader())
    page.locator("#examples button").first.click()
    expect(page.locator("mark")).to_be_visible()
    ask(page, " ", "Paris")
    expect(page.get_by_role("alert")).to_have_text("The question is empty.")
    expect(page.locator("mark")).to_be_hidden()
    expect(page.locator("#attention")).to_be_hidden()
    page.get_by_label("Question").fill("W")
    expect(page.locator("#error")).to_be_empty()
    expect(page.get_by_label("Question")).to_have_attribute("aria-invalid", "false")


def test_a_long_passage_on_a_phone_shows_the_part_around_its_answer(visit):
    page = visit(FakeReader(), width=390)
    filler, word = "the tide came in 🌊 and went out again\n" * 1500, "x" * 300
    ask(page, "Which word?", f"{filler}{word} {filler}")
    assert page.locator("mark").text_content() == word
    assert len(page.locator("#passage").text_content()) < 7000
    assert page.locator("thead th[scope=col]").count() == 200
    expect(page.locator("mark")).to_be_in_viewport()
    best = page.locator(".best .text")
    expect(best).to_be_in_viewport()
    assert best.evaluate("text => text.scrollHeight <= text.clientHeight")  # None of it is cut.
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_story_shows_the_sentence_that_each_hop_attended_to(visit):
    page = visit(FakeStoryModel(hops=6, examples=(STORY,)), width=390)
    page.get_by_role("button", name="Example 1").click()
    expect(page.locator("#answers .text")).to_have_text(["garden", "milk,football"])
    assert page.locator("#passage").text_content() == page.get_by_label("Story").input_value()
    assert typed(page) == STORY
    hops = page.locator("thead th[scope=col]")
    assert hops.all_text_contents() == [f"hop {number}" for number in range(1, 7)]
    expect(page.locator("th.chosen")).to_have_text("Sandra travelled to the garden.")
    expect(page.locator("#caption")).to_contain_text("A hop is")
    assert page.locator("#heat-map").evaluate("box => box.scrollWidth <= box.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_model_without_attention_has_no_heat_map(visit):
    page = visit(FakeStoryModel(hops=0))
    ask(page, "Where is Mary?", "Mary went to the garden.")
    expect(page.locator("#answers .text").first).to_have_text("garden")
    expect(page.locator("#attention")).to_be_hidden()


def test_abstaining_keeps_the_best_guess_behind_a_click(visit):
    page = visit(FakeReader(thresholds={"auto": 0.01}))
    ask(page, "doubt", "a kingfisher")
    expect(page.locator("#verdict")).to_have_text("No answer found")
    assert "kingfisher" not in page.locator("#result").inner_text()
    expect(page.locator("#attention")).to_be_hidden()
    page.get_by_role("button", name="Show the best guess").click()
    expect(page.locator(".best")).to_have_text("kingfisher0.5%")
    expect(page.locator(".best")).to_be_focused()
    assert style(page.locator(".best .text"), "fontWeight") == ["400"]
    expect(page.locator("#verdict")).to_have_text("No answer found")


@pytest.mark.parametrize(
    ("question", "thresholds", "unsure"),
    [("Which?", {}, False), ("doubt", {}, True), ("Which?", {"strict": 0.6}, True)],
)
def test_an_answer_below_a_half_or_the_strict_threshold_is_unsure(
    visit, question, thresholds, unsure
):
    page = visit(FakeReader(thresholds=thresholds))
    ask(page, question, "a kingfisher")
    expect(page.locator("mark")).to_have_text("kingfisher")
    assert page.locator("#verdict").inner_text().startswith("Unsure") == unsure
    expect(page.get_by_text("A percentage is")).to_be_visible()


def test_the_heat_map_offers_each_view_and_the_passage_shows_what_was_reread(visit):
    page = visit(FakeCarefulReader())
    context = "A wren.\nThe kingfisher sang.\nA heron."
    ask(page, "Which bird?", context)
    assert page.locator("#passage .reread").all_text_contents() == ["The ", "kingfisher", " sang."]
    assert page.locator("#passage").text_content() == context
    expect(page.get_by_text("reread the underlined")).to_be_visible()
    expect(page.locator("#views [aria-pressed=true]")).to_have_text("Word alignment")
    cell = page.locator("td").first
    expect(cell).not_to_have_attribute("title", "25.0%")
    page.get_by_role("button", name="Match-LSTM attention").click()
    expect(cell).to_have_attribute("title", "25.0%")


def test_a_story_model_is_named_with_the_words_that_it_knows_and_lacks(visit):
    about = {"preset": "memory", "task": "2", "source": "sample"}
    page = visit(FakeStoryModel(**about, known_words=("mary", "garden")), name="mine")
    name = "Story model “mine”, task 2, trained on generated data."
    expect(page.locator("#kind")).to_contain_text(name)
    expect(page.locator("#examples")).to_be_hidden()  # Its run stored none.
    ask(page, "Where is Priya?", "Priya went to the library.")
    expect(page.locator("#notes li").first).to_have_text("The model does not know 'priya'.")
    page.get_by_text("The 2 words that it knows").click()
    expect(page.get_by_text("garden mary")).to_be_visible()


def test_the_users_text_outlasts_examples_a_reload_and_back(visit):
    page = visit(FakeReader())
    own = "Which bird?", "my own\nkingfisher"
    ask(page, *own)
    page.get_by_role("link", name="OpenAPI").click()
    page.wait_for_url("**/openapi.json")
    page.go_back()
    expect(page.locator("#context")).to_have_value(own[1])
    page.get_by_role("button", name="Lighthouse").click()
    page.get_by_role("button", name="Review").click()
    page.get_by_label("Question").fill("And the price?")
    edited = typed(page)
    page.reload()
    expect(page.get_by_label("Question")).to_have_value("And the price?")
    for expected in (own, edited, own):
        page.get_by_role("button", name="Bring back my text").click()
        assert typed(page) == expected


def test_the_users_own_text_comes_back_before_an_example_that_was_asked_about(visit):
    page = visit(FakeReader())
    ask(page, "Which bird?", "my own kingfisher")
    page.get_by_role("button", name="Lighthouse").click()
    page.get_by_label("Question").fill("And when?")
    page.get_by_role("button", name="Review").click()
    page.get_by_role("button", name="Bring back my text").click()
    assert typed(page) == ("Which bird?", "my own kingfisher")


def test_weights_that_are_spread_over_a_long_text_still_show(visit):
    class Spread(FakeReader):
        def _explain(self, question, context):
            seen = super()._explain(question, context)
            weights = 1 + 3 * seen.start[None].repeat(2, axis=0)  # The answer has four shares.
            return dataclasses.replace(seen, attention=weights / weights.sum(axis=1)[:, None])

    page = visit(Spread())
    ask(page, "Which bird?", "a " * 12_000 + "kingfisher" + " b" * 12_000)
    shades = page.locator("tbody tr").first.locator("td")
    weights = shades.evaluate_all("all => all.map(e => e.style.getPropertyValue('--weight'))")
    assert sorted({float(weight[:-1]) for weight in weights}) == pytest.approx([25, 100], abs=1)


def test_the_heat_map_follows_a_far_runner_up(visit):
    page = visit(FakeReader())
    ask(page, "Which bird?", "kingfisher " + "a " * 3000 + "heron" + " b" * 3000)
    page.get_by_role("button", name="heron").click()
    assert page.locator("th.chosen").all_text_contents() == ["heron"]
    assert set(page.locator("thead th[scope=col]").all_text_contents()) == {"a", "heron", "b"}
    expect(page.locator("#caption")).to_contain_text("only the part that bears on this answer")


def test_an_answer_fades_while_the_form_holds_another_text(visit):
    page = visit(FakeReader())
    ask(page, "Which bird?", "a kingfisher")
    page.get_by_label("Passage").fill("a heron")
    expect(page.locator("#status")).to_contain_text("for an earlier text")
    assert style(page.locator("#reply, #attention"), "opacity") == ["0.4", "0.4"]
    page.get_by_label("Passage").fill("a kingfisher")
    assert style(page.locator("#reply, #attention"), "opacity") == ["1", "1"]


def test_a_hung_server_is_given_up_on(visit):
    model = FakeReader()
    page = visit(model, prepare=lambda page: page.clock.install())
    page.get_by_label("Passage").fill("a kingfisher")
    page.get_by_label("Question").fill("wait")
    page.keyboard.press("Enter")
    assert model.started.wait(60)
    page.clock.fast_forward(30_000)
    expect(page.get_by_role("alert")).to_have_text("The server gave no reply in 30 seconds.")
    expect(page.locator("#status")).to_be_empty()
    model.go.set()


def test_the_examples_come_though_the_first_try_fails(visit):
    page = visit(FakeReader())
    page.route("**/model", lambda route: route.abort(), times=1)
    page.reload()
    expect(page.locator("#examples button")).to_have_count(3)
    expect(page.locator("#error")).to_be_empty()


@pytest.mark.parametrize(("model", "name"), [(FakeReader, "Passage"), (FakeStoryModel, "Story")])
def test_a_refusal_calls_the_field_by_its_label_and_moves_to_it(visit, model, name):
    page = visit(model())
    ask(page, "Where?", " ")
    expect(page.get_by_role("alert")).to_have_text(f"The {name.lower()} is empty.")
    expect(page.get_by_label(name)).to_be_focused()
    ask(page, "", "a garden")
    expect(page.get_by_label("Question")).to_be_focused()


def test_half_an_emoji_does_not_stop_an_answer(visit):
    page = visit(FakeReader())
    page.locator("#context").evaluate(r"box => { box.value = '\ud83d a kingfisher sang' }")
    page.get_by_label("Question").fill("Which bird?")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text("kingfisher")


def test_a_screen_reader_hears_the_answer(visit):
    page = visit(FakeReader(thresholds={"auto": 0.01}))
    ask(page, "Which bird?", "a kingfisher")
    expect(page.get_by_role("status")).to_have_text("Answer: kingfisher, 50.0%.")
    ask(page, "doubt", "a kingfisher")
    expect(page.get_by_role("status")).to_have_text("No answer found.")


def test_the_heat_map_and_the_bars_outlast_forced_colours(visit):
    page = visit(FakeReader(), prepare=lambda page: page.emulate_media(forced_colors="active"))
    ask(page, "Which bird?", "a kingfisher")
    weak, strong = style(page.locator("tr.pointer").first.locator("td"), "backgroundColor")
    assert weak != strong
    assert "gradient" in style(page.locator(".bar"), "backgroundImage")[0]


def test_each_paragraph_keeps_its_own_direction(visit):
    page = visit(FakeReader())
    ask(page, "Which bird?", "שלום עולם\nkingfisher sang.")
    passage, mark = (page.locator(each).bounding_box() for each in ("#passage", "mark"))
    assert mark["x"] - passage["x"] < 20
    ask(page, "Which bird?", "A wren.\nבמדברת שם")
    assert page.locator("mark").bounding_box()["x"] > passage["x"] + passage["width"] / 2
