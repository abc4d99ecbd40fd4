"""Takes the README's picture of the page. It needs Chromium and the `dev` extra.

python -m experiments.screenshot [--model=RUN] [--output=docs/images/page.png]
"""

import argparse
import contextlib
import shutil
from collections.abc import Iterator

from playwright.sync_api import Browser, sync_playwright

import qa_models
from qa_models.serving.app import create_app
from qa_models.serving.server import in_background


def find_chromium() -> str | None:
    """Returns the path of a Chromium on `PATH`."""
    paths = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    return next(filter(None, paths), None)


@contextlib.contextmanager
def open_browser(chromium: str) -> Iterator[Browser]:
    """Starts a headless Chromium that can reach loopback alone."""
    rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=[rules]) as browser,
    ):
        yield browser


def main() -> None:
    """Asks the page's first example, and saves what it shows."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="A run folder. Without it, the shipped reader answers.")
    parser.add_argument("--output", default="docs/images/page.png")
    options = parser.parse_args()
    if not (chromium := find_chromium()):
        parser.error("there is no chromium on PATH.")

    app = create_app(qa_models.load(options.model), name=options.model or "shipped")
    with in_background(app) as url, open_browser(chromium) as browser:
        page = browser.new_page(viewport={"width": 1200, "height": 400}, device_scale_factor=1.5)
        page.goto(url)
        page.locator("#examples button").first.click()
        page.get_by_text("Answered in").wait_for()
        page.screenshot(path=options.output, full_page=True)


if __name__ == "__main__":
    main()
