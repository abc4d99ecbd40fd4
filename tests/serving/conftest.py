import contextlib

import pytest
from playwright.sync_api import expect

from experiments.screenshot import find_chromium, open_browser
from qa_models import Documents
from qa_models.serving import watcher
from qa_models.serving.app import create_app
from qa_models.serving.server import in_background
from tests.fakes import FakeReader


class _Reader(FakeReader):
    def _answers(self, question, context):
        return super()._answers("doubt" if "We sell" in context else question, context)


@pytest.fixture
def manuals(tmp_path):
    """Two files about a filter. The reader doubts every answer in the shop's."""
    folder = tmp_path / "manuals"
    (folder / "pumps").mkdir(parents=True)
    filler = "Go on.\n\n" * 25  # Enough to push the answer off a phone's screen.
    care = f"# Care\n\n{filler}The 🐝 filter is changed `<b>fortnightly</b>` or when it is blocked."
    (folder / "pumps/care.md").write_text(care, encoding="utf-8")
    (folder / "shop.txt").write_text("We sell hoses, a spare filter and other parts by post.")
    return Documents(folder, _Reader(), tmp_path / "index", search="words")


@pytest.fixture(autouse=True)
def _quick_watcher(monkeypatch):
    monkeypatch.setattr(watcher, "PAUSE_SECONDS", 0.05)


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with open_browser(find_chromium() or pytest.skip("needs chromium on PATH")) as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a model's page. Afterwards no script has failed, and no other host was asked."""
    faults = []
    with contextlib.ExitStack() as stack:

        def visit(model, width=1200, prepare=lambda page: None, **options):
            url = stack.enter_context(in_background(create_app(model, **options)))
            page = stack.enter_context(browser.new_page(viewport={"width": width, "height": 800}))
            page.on("pageerror", lambda error: faults.append(error))
            page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
            page.on("console", lambda line: "Security" in line.text and faults.append(line.text))
            prepare(page)
            page.goto(url)
            expect(page.locator("#kind")).not_to_be_empty()
            return page

        yield visit
    assert faults == []
