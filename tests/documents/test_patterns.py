import pytest

from qa_models.errors import InputError

FILES = {"a.txt": "Pump 1.", "en/b.md": "Pump 2.", "old/en/c.MD": "Pump 3."}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"include": "*.md"}, ["en/b.md", "old/en/c.MD"]),
        ({"exclude": "*.Md"}, ["a.txt"]),
        ({"include": ["**/*.txt", "b.md"]}, ["a.txt", "en/b.md"]),
        ({"exclude": "old/"}, ["a.txt", "en/b.md"]),
        ({"include": "en", "exclude": "./old/**"}, ["en/b.md"]),
        ({"exclude": ["old", "c.md"]}, ["a.txt", "en/b.md"]),
    ],
)
def test_patterns_choose_files_and_folders(write, index, options, expected):
    write(FILES)
    assert index(**options).sources == expected


@pytest.mark.parametrize(
    "typed",
    [
        "manuals/old",
        "./manuals/old/",
        "manuals/../manuals/old/*",
        "{top}/manuals/old",
        "~/link/old",
    ],
)
def test_a_path_is_taken_as_it_is_typed(write, index, folder, tmp_path, monkeypatch, typed):
    write(FILES)
    (tmp_path / "link").symlink_to(folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert index(exclude=typed.format(top=tmp_path)).sources == ["a.txt", "en/b.md"]
    assert index(include=typed.format(top=tmp_path)).sources == ["old/en/c.MD"]


def test_a_pattern_never_fits_the_folders_own_name(write, index, tmp_path, monkeypatch):
    write({"a.txt": "Pump 1.", "manual.txt": "Pump 2."})
    monkeypatch.chdir(tmp_path)
    assert index(include="man*").sources == ["manual.txt"]


def test_a_name_with_brackets_is_taken_as_it_stands(write, index):
    write({"a.txt": "Pump 1.", "pay [2031]/b.txt": "Pump 2."})
    assert index(exclude="pay [2031]/").sources == ["a.txt"]


@pytest.mark.parametrize("name", ["include", "exclude"])
@pytest.mark.parametrize("pattern", ["privat", "*.pdf", "", "/elsewhere/old"])
def test_a_pattern_that_fits_nothing_is_refused(write, index, name, pattern):
    write(FILES)
    with pytest.raises(InputError, match=f"The {name} pattern .* fits nothing"):
        index(**{name: ["en", pattern]})


def test_a_link_does_not_bring_in_what_is_excluded(write, index, folder):
    write(FILES)
    (folder / "shortcut.md").symlink_to("old/en/c.MD")
    (folder / "past").symlink_to("old")
    assert index(exclude="old").sources == index(exclude="past").sources == ["a.txt", "en/b.md"]


def test_an_excluded_folder_that_is_renamed_stays_out(write, index, folder):
    write(FILES)
    documents = index(exclude="old")
    (folder / "old").rename(folder / "older")
    write({"a.txt": "Pump 11."})
    for _ in range(2):
        documents.refresh()
        assert documents.sources == ["a.txt", "en/b.md"]
        assert ["no longer fits" in cause for _, cause in documents.skipped] == [True]
    assert documents.search("pump", source="a.txt")[0].passage == "Pump 11."
