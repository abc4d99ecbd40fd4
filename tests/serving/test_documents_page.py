"""The page for a folder, in headless Chromium."""

import re

import pytest
from playwright.sync_api import expect

from qa_models import Answer, Documents
from qa_models.serving import documents
from tests.documents.conftest import NumberReader, pdf

pytestmark = pytest.mark.slow

LEAVE = "What is the annual leave?"
FILES = {
    "york/leave.md": "# Staff\n## Leave\nThe 🐝 annual leave is 27 days, or `<b>30</b>` later.",
    "leeds/parking.txt": "The parking permit costs 45 pounds.",
    "damaged.pdf": "This is no PDF.",
    "scan.pdf": pdf([[]]),
}


@pytest.fixture
def folder(tmp_path):
    for name, content in FILES.items():
        path = tmp_path / "handbook" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / "handbook"


@pytest.fixture
def open_page(visit, folder, tmp_path):
    def open_page(reader=NumberReader, min_score=0, **options):
        served = Documents(folder, reader(), tmp_path / "index", search="words")
        return visit(served, min_score=min_score, **options)

    return open_page


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_contain_text("Answered")


def best(page):
    return page.locator(".best .text")


def test_the_page_names_the_folder_its_files_and_those_that_were_not_read(open_page):
    page = open_page(width=390, name="careful")
    expect(page.get_by_role("heading", level=1)).to_have_text("handbook")
    expect(page.locator("#kind")).to_contain_text("Reader “careful”.")
    expect(page.locator("#files a")).to_have_text(["leeds/parking.txt", "york/leave.md"])
    expect(page.locator("#files time").first).to_have_text(re.compile(r"\d:\d\d"))
    causes = [re.compile("damaged.pdf.*damaged"), re.compile("scan.pdf.*scan")]
    expect(page.locator("#skipped li")).to_have_text(causes)
    expect(page.locator("#context")).to_be_hidden()
    ask(page, "Zebras?")
    expect(page.locator("#notes")).to_contain_text("not read: damaged.pdf, scan.pdf.")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_answer_on_show_follows_the_files(open_page, folder):
    page = open_page()
    ask(page, LEAVE)
    expect(best(page)).to_have_text("27")
    (folder / "leeds/parking.txt").unlink()
    (folder / "york/leave.md").write_text("The annual leave is 32 days.")
    expect(best(page)).to_have_text("32")
    expect(page.locator("#files a")).to_have_text(["york/leave.md"])
    ask(page, "What does the parking permit cost?")
    expect(page.locator("#answers")).to_be_hidden()


def test_each_passage_is_shown_once_with_its_answers_marked_and_its_heading(open_page):
    page = open_page()
    ask(page, LEAVE)
    expect(page.locator("#answers .text")).to_have_text(["27", "30"])
    expect(page.locator("#result .passage")).to_have_text(
        ["The 🐝 annual leave is 27 days, or <b>30</b> later."]
    )
    expect(page.locator("#result mark")).to_have_text(["27", "30"])
    expect(page.locator(".place")).to_have_text("york/leave.md, Staff > Leave")
    expect(page.locator("#spoken")).to_contain_text("From york/leave.md, Staff > Leave.")


@pytest.mark.parametrize("width", [1200, 390])
def test_a_source_opens_at_the_marked_answer_with_its_page(open_page, folder, width):
    lines = [[(72, 700, f"Stir the {word} soup well.")] for word in map(chr, range(97, 123))]
    lines[20] = [(72, 700, "The oven light lasts 900 hours.")]
    (folder / "oven.pdf").write_bytes(pdf(lines))
    page = open_page(width=width)
    ask(page, "How long does the oven light last?")
    page.get_by_role("link", name="oven.pdf, page 21").click()
    viewer = page.get_by_role("dialog", name="oven.pdf")
    expect(viewer.locator("mark")).to_have_text("900")
    expect(viewer.locator("mark")).to_be_in_viewport()
    expect(viewer.get_by_text("page 21")).to_be_in_viewport()
    expect(viewer.get_by_text("Stir the a soup")).not_to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("file="))
    page.get_by_role("link", name="york/leave.md", exact=True).click()
    expect(page.locator("#text h3")).to_have_text("Staff > Leave")
    page.get_by_role("button", name="Close").click()
    expect(best(page)).to_have_text("900")


def test_a_long_file_is_turned_through_to_both_ends(open_page, folder, monkeypatch):
    monkeypatch.setattr(documents, "TEXT_PASSAGES", 4)
    (folder / "long.md").write_text("".join(f"# Part {n}\nText.\n" for n in range(10)))
    page = open_page()
    page.get_by_role("link", name="long.md").click()
    for name, parts in [("Later", "4567"), ("Later", "89"), ("Earlier", "4567")]:
        page.get_by_role("button", name=name).click()
        expect(page.locator("#text h3")).to_have_text([f"Part {n}" for n in parts])


def test_closest_passages_are_told_from_a_subject_that_is_not_covered(open_page):
    page = open_page(min_score=1)
    ask(page, LEAVE)
    expect(page.locator("#verdict")).to_have_text("No answer found")
    expect(page.get_by_role("heading", name="Closest passages")).to_be_visible()
    expect(page.locator("#result .passage")).to_have_count(1)
    expect(page.locator("#result mark")).to_be_visible()
    ask(page, "Which planet has days as long as Jupiter's storms, or Saturn's?")
    expect(page.locator("#verdict")).to_contain_text("say nothing about this")
    expect(page.get_by_text("Closest passages")).to_have_count(0)
    expect(page.locator("#result .passage")).to_be_hidden()


def test_a_reload_back_and_the_address_give_the_same_answer(open_page, browser):
    page = open_page()
    ask(page, LEAVE)
    ask(page, "What does the parking permit cost? #1 & 🐝")
    page.reload()
    expect(best(page)).to_have_text("45")
    page.go_back()
    expect(best(page)).to_have_text("27")
    expect(page.get_by_label("Question")).to_have_value(LEAVE)
    page.locator(".place").click()
    with browser.new_page() as colleague:
        colleague.goto(page.url)
        expect(colleague.locator("#text mark")).to_have_text(["27", "30"])
        colleague.keyboard.press("Escape")
        expect(best(colleague)).to_be_visible()
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.go_back()
    expect(page.locator("#reply")).to_be_hidden()


def test_a_question_can_be_asked_of_one_folder(open_page, folder):
    (folder / "leeds/terms.txt").write_text("Staff here are given an annual leave of 25 days.")
    page = open_page()
    ask(page, LEAVE)
    page.get_by_label("Look in").select_option("leeds/")
    expect(page.locator("#answers .text")).to_have_text(["25"])
    page.reload()
    expect(page.locator("#answers .text")).to_have_text(["25"])
    expect(page.get_by_label("Look in")).to_have_value("leeds/")
    page.goto(page.url.replace("leeds", "hull"))
    expect(page.locator("#error")).to_contain_text("'hull/' names no file or folder")


def test_a_list_keeps_its_lines_on_a_phone(open_page, folder):
    class ListReader(NumberReader):
        def _answers(self, question, context):
            start = max(context.find("1."), 0)
            return [Answer(context[start:], 0.9, start, len(context), kind="list")]

    steps = [f"{n}. Turn the grinder's dial one more notch to the left." for n in (1, 2, 3)]
    (folder / "grinder.md").write_text("# Never\n" + "\n".join(steps))
    page = open_page(ListReader, width=390)
    ask(page, "How is the grinder set?")
    assert [line for line in best(page).inner_text().splitlines() if line] == steps
    assert best(page).bounding_box()["width"] > 300
    expect(page.get_by_role("link", name="grinder.md, Never")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
