"""The page, in headless Chromium."""

import contextlib

import pytest
from playwright.sync_api import expect

from experiments.screenshot import find_chromium, open_browser
from qa_models.serving.app import create_app
from qa_models.serving.server import in_background
from tests.fakes import FakeReader, FakeStoryModel

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with open_browser(find_chromium() or pytest.skip("needs chromium on PATH")) as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a model's page. Afterwards no script has failed, and no other host was asked."""
    faults = []
    with contextlib.ExitStack() as stack:

        def visit(model, width=1200):
            url = stack.enter_context(in_background(create_app(model)))
            page = stack.enter_context(browser.new_page(viewport={"width": width, "height": 800}))
            page.on("pageerror", lambda error: faults.append(error))
            page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
            page.on("console", lambda line: "Security" in line.text and faults.append(line.text))
            page.goto(url)
            expect(page.locator("#examples button").first).to_be_visible()
            return page

        yield visit
    assert faults == []


def ask(page, question, context):
    page.locator("#context").evaluate("(box, text) => { box.value = text }", context)
    page.get_by_label("Question").fill(question)
    page.get_by_role("button", name="Ask", exact=True).click()
    expect(page.locator("#status")).not_to_have_text("Reading…")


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
    for key in ("Tab", "Tab", "Tab", "Enter"):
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


def test_a_long_passage_on_a_phone_shows_the_part_around_its_answer(visit):
    page = visit(FakeReader(), width=360)
    filler, word = "the tide came in 🌊 and went out again\n" * 1500, "x" * 300
    ask(page, "Which word?", f"{filler}{word} {filler}")
    assert page.locator("mark").text_content() == word
    assert len(page.locator("#passage").text_content()) < 7000
    assert page.locator("thead th[scope=col]").count() == 200
    page.locator("#passage").scroll_into_view_if_needed()
    expect(page.locator("mark")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_story_shows_the_sentence_that_each_hop_attended_to(visit):
    page = visit(FakeStoryModel(), width=360)
    page.get_by_role("button", name="Task 1").click()
    expect(page.locator("#answers .text")).to_have_text(["garden", "milk,football"])
    assert page.locator("#passage").text_content() == page.get_by_label("Story").input_value()
    assert page.locator("thead th[scope=col]").all_text_contents() == ["hop 1", "hop 2"]
    expect(page.locator("th.chosen")).to_have_text("Sandra travelled to the garden.")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_model_without_attention_has_no_heat_map(visit):
    page = visit(FakeStoryModel(hops=0))
    ask(page, "Where is Mary?", "Mary went to the garden.")
    expect(page.locator("#answers .text").first).to_have_text("garden")
    expect(page.locator("#attention")).to_be_hidden()
