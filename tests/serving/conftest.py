import pytest

from qa_models import Documents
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
