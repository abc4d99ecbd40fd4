import types

import pytest

from qa_models import atomic


def test_a_failure_leaves_the_earlier_file_and_nothing_else(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic.writing(tmp_path / "a") as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_file_keeps_its_permissions_and_a_link_stays_one(tmp_path):
    (tmp_path / "a").touch(0o600)
    (tmp_path / "link").symlink_to("a")
    with atomic.writing(tmp_path / "link") as partial:
        partial.write_text("new")
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "a").read_text(), (tmp_path / "a").stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(("platform", "private"), [("linux", True), ("win32", False)])
def test_files_are_staged_in_private_unless_they_would_stay_so(
    tmp_path, monkeypatch, platform, private
):
    monkeypatch.setattr(atomic, "sys", types.SimpleNamespace(platform=platform))
    (tmp_path / "usual").mkdir()
    with atomic.adding_to(tmp_path) as staging:
        usual = (tmp_path / "usual").stat().st_mode & 0o777
        assert staging.stat().st_mode & 0o777 == (0o700 if private else usual)
