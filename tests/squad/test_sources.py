"""SQuAD from files, from the sample, and through TFDS from a loopback server."""

import dataclasses
import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

from qa_models.errors import InputError
from qa_models.squad.config import SquadConfig
from qa_models.squad.data import sources
from qa_models.squad.data.sources import load_data

SAMPLE = Path(__file__).parents[2] / "data" / "samples" / "questions.json"
FILES = {
    "train-v1.1.json": SAMPLE.read_bytes(),
    "dev-v1.1.json": SAMPLE.read_bytes().replace(b"1871", b"1902"),
}
VERSION_2 = json.loads(SAMPLE.read_bytes())
for article in VERSION_2["data"]:
    for paragraph in article["paragraphs"]:
        first, *others = paragraph["qas"]
        paragraph["qas"] = [first | {"answers": [], "is_impossible": True}]
        paragraph["qas"] += [qa | {"is_impossible": False} for qa in others]
FILES |= dict.fromkeys(["train-v2.0.json", "dev-v2.0.json"], json.dumps(VERSION_2).encode())


def load(**settings):
    return load_data(SquadConfig(**{name: str(value) for name, value in settings.items()}))


def write_table(path, titles, passages, step=1):
    rows = [
        f"{title},{question}?,Boat {title} {passage},Boat\n"
        for title in range(titles)
        for passage in range(passages)
        for question in ("What", "Which")
    ]
    path.write_text("title,question,context,answer\n" + "".join(rows[::step]))
    return path


def write_official(folder, names=tuple(FILES)):
    (folder / "squad").mkdir(parents=True)
    for name in names:
        (folder / "squad" / name).write_bytes(FILES[name])
    return folder


def stand_in_checksums(patch):
    """Makes the checksums of `FILES` the official ones."""
    for variant, downloads in sources._DOWNLOADS.items():
        own = [
            dataclasses.replace(one, size=len(body), sha256=hashlib.sha256(body).hexdigest())
            for one, body in ((one, FILES[one.name]) for one in downloads)
        ]
        patch.setitem(sources._DOWNLOADS, variant, own)


@pytest.fixture
def mirror(mirror, monkeypatch):
    stand_in_checksums(monkeypatch)
    mirror.files = FILES
    return mirror


@pytest.mark.slow
def test_the_checksums_are_those_that_tfds_has():
    from qa_models.squad.data.builder import Builder

    ours = {d.url: (d.size, d.sha256) for pair in sources._DOWNLOADS.values() for d in pair}
    assert ours == {url: (info.size, info.checksum) for url, info in Builder.url_infos.items()}


@pytest.mark.slow
@pytest.mark.parametrize(("variant", "unanswerable"), [("1.1", 0), ("2.0", 3)])
def test_a_download_gives_what_the_files_give_and_then_works_offline(
    mirror, tmp_path, monkeypatch, capsys, variant, unanswerable
):
    files = load(data_dir=write_official(tmp_path / "files"), variant=variant)
    downloaded = load(data_dir=tmp_path, variant=variant)
    assert (files.source, downloaded.source) == ("files", "tfds")
    assert (downloaded.train, set(downloaded.dev)) == (files.train, set(files.dev))
    assert sum(example.unanswerable for example in downloaded.train) == unanswerable
    assert capsys.readouterr().out == ""
    monkeypatch.setenv("QA_MODELS_MIRROR", "http://127.0.0.1:9")
    assert load(data_dir=tmp_path, variant=variant) == downloaded


@pytest.mark.slow
def test_two_first_runs_that_share_a_folder_both_succeed_with_one_download(mirror, tmp_path):
    command = [sys.executable, __file__, str(tmp_path)]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert [run.communicate()[0] for run in runs] == ["tfds 7\n"] * 2
    assert sorted(mirror.fetched) == ["/copies/dev-v1.1.json", "/copies/train-v1.1.json"]


def test_a_missing_part_is_an_error_unless_the_user_gives_their_own(tmp_path):
    write_official(tmp_path, ["train-v1.1.json"])
    with pytest.raises(InputError, match=r"dev-v1\.1\.json is missing"):
        load(data_dir=tmp_path)
    assert len(load(data_dir=tmp_path, dev_file=SAMPLE).dev) == 7


def test_with_no_data_and_no_network_the_sample_stands_in():
    data = load_data(SquadConfig(max_train_examples=10))
    assert (data.source, len(data.train), len(data.dev)) == ("sample", 10, 500)
    assert data.validation == load(source="sample").validation != []


@pytest.mark.parametrize(
    ("titles", "passages", "held_out"),
    [(100, 3, 2 * 3 * 2), (2, 75, 3 * 2), (1, 3, 0)],
    ids=["two articles", "three passages", "nothing"],
)
def test_validation_is_whole_articles_or_else_whole_passages(tmp_path, titles, passages, held_out):
    data = load(train_file=write_table(tmp_path / "f.csv", titles, passages))
    assert (len(data.train), len(data.validation)) == (titles * passages * 2 - held_out, held_out)
    assert not {e.context for e in data.train} & {e.context for e in data.validation}
    assert data.dev == []


def test_the_order_of_rows_changes_nothing(tmp_path):
    forward, backward = (
        [(e.question, e.context) for e in load(train_file=path).train]
        for path in (write_table(tmp_path / f"{step}.csv", 60, 2, step) for step in (1, -1))
    )
    assert forward == backward


def test_an_answer_outside_its_context_is_scored_but_not_trained_on(tmp_path, caplog):
    path = tmp_path / "f.csv"
    path.write_text("question,context,answer\nIs it?,In Oslo.,yes\nWhere?,In Oslo.,Oslo\n")
    data = load(train_file=path, dev_file=path)
    assert ([example.id for example in data.train], len(data.dev)) == (["2"], 2)
    assert "Left out of training, as the answer is not in the context: 1 of 2" in caplog.text
    path.write_text("question,context,answer\nIs it?,In Oslo.,yes\n")
    with pytest.raises(InputError, match="No answer in the training file is in its context"):
        load(train_file=path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variant", "sizes"), [("1.1", (87_599, 10_570)), ("2.0", (130_316, 11_873))]
)
def test_squad_keeps_every_question_and_its_validation_articles_never_change(
    real_data, variant, sizes
):
    data = load(data_dir=real_data(f"squad/train-v{variant}.json").parents[1], variant=variant)
    assert (len(data.train) + len(data.validation), len(data.dev)) == sizes
    assert " ".join(sorted({example.group for example in data.validation})) == (
        "Biodiversity Black_people Eritrea Houston Infrared Nigeria Samurai Software_testing "
        "Tajikistan"
    )


if __name__ == "__main__":  # One of the two first runs.
    stand_in_checksums(pytest.MonkeyPatch())
    data = load(data_dir=sys.argv[1])
    print(data.source, len(data.train))
