import dataclasses

import pytest

from qa_models.storage import runs, shipped, writing


def notice_of(run, origin, folder):
    writing.write_run(folder, run, lambda staging: shipped.copy_notice(origin, staging), {})
    return "".join(file.read_text("utf-8") for file in folder.glob("NOTICE"))


@pytest.mark.parametrize("name", [shipped.SMALL, shipped.CAREFUL])
def test_each_copy_of_a_reader_has_its_own_licence_and_minilms_once(name, tmp_path):
    run = shipped.read(name)
    notice = notice_of(run, run, tmp_path / "copy")
    assert "CC BY-SA" in notice
    assert "all-MiniLM-L6-v2" in notice
    assert "apache.org/licenses/LICENSE-2.0" in notice
    copy = runs.read_config(tmp_path / "copy")
    assert notice_of(copy, copy, tmp_path / "again") == notice


def test_a_new_reader_credits_only_what_it_began_with(tmp_path):
    run = shipped.read(shipped.SMALL)
    assert notice_of(run, None, tmp_path / "small").startswith("The word vectors are")
    rereader = dataclasses.replace(run, hashes={"vectors": "own", "encoder": "0"})
    assert notice_of(rereader, None, tmp_path / "careful").startswith("The rereader began")
    own = dataclasses.replace(run, hashes={"vectors": "random"})
    assert notice_of(own, None, tmp_path / "own") == ""
