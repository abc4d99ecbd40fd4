import hashlib
import io
import tarfile

import pytest

from qa_models.babi import BabiConfig
from qa_models.babi.data import archive
from qa_models.babi.data.sources import load_data
from qa_models.errors import InputError

STORIES = "".join(
    f"1 Ada ran to room{n}.\n2 Where is Ada?\troom{n}\t1\n3 Who ran?\tAda\t1\n" for n in range(20)
)


def unpack(folder, variant, tasks):
    for task in tasks:
        for split in archive.splits(variant):
            path = archive.task_file(folder / "babi", variant, task, split)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(STORIES.replace("Ada", f"Ada{task}{split}"))


@pytest.fixture
def mirror(mirror, tmp_path, monkeypatch):
    """Serves a small archive."""
    unpack(tmp_path / "origin", "en", [1, 2])
    unpack(tmp_path / "origin", "en-valid", [1])
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        tar.add(tmp_path / "origin/babi/tasks_1-20_v1-2", "tasks_1-20_v1-2")
    mirror.files["babi_tasks_1-20_v1-2.tar.gz"] = packed = buffer.getvalue()
    monkeypatch.setattr(archive, "BYTES", len(packed))
    monkeypatch.setattr(archive, "SHA256", hashlib.sha256(packed).hexdigest())
    return mirror


@pytest.mark.slow
def test_one_download_gives_every_task_and_variant_as_the_files_do(
    mirror, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("QA_MODELS_DATA", str(tmp_path / "data"))
    for settings in ({"task": "1"}, {"task": "1,2"}, {"variant": "en-valid"}):
        from_files = load_data(BabiConfig(data_dir=str(tmp_path / "origin"), **settings))
        downloaded = load_data(BabiConfig(**settings))
        assert (from_files.source, downloaded.source) == ("files", "tfds")
        assert downloaded.splits == from_files.splits
        monkeypatch.setenv("QA_MODELS_MIRROR", "http://127.0.0.1:9")
    assert sorted(path.name for path in tmp_path.glob("data/tfds/babi/e*")) == ["en", "en-valid"]
    assert not [record for record in caplog.records if record.levelname != "INFO"]


def test_a_variant_with_its_own_validation_files_holds_out_nothing_more(tmp_path):
    folder = tmp_path / "babi/tasks_1-20_v1-2/en-valid-10k"
    folder.mkdir(parents=True)
    for name in ("train", "valid", "test"):
        (folder / f"qa1_{name}.txt").write_text(STORIES.replace("Ada", name))
    data = load_data(BabiConfig(variant="en-valid-10k", data_dir=tmp_path, validation_share=0.1))
    assert {
        split: (len(own[1]), own[1][1].answers[0].text) for split, own in data.splits.items()
    } == {
        "train": (40, "train"),
        "validation": (40, "valid"),
        "test": (40, "test"),
    }


def test_a_missing_task_file_is_named_and_nothing_takes_its_place(tmp_path):
    unpack(tmp_path, "en-10k", range(1, 21))
    (tmp_path / "babi/tasks_1-20_v1-2/en-10k/qa3_three-supporting-facts_train.txt").unlink()
    with pytest.raises(InputError, match=r"qa3_three-supporting-facts_train\.txt is missing\."):
        load_data(BabiConfig(task="all", variant="en-10k", data_dir=str(tmp_path)))


def test_without_data_or_a_network_the_sample_stands_in_and_says_so(caplog):
    assert load_data(BabiConfig()).source == "sample"
    assert "not benchmark scores" in caplog.text
    with pytest.raises(InputError, match=r"--task=19 .* needs the real data"):
        load_data(BabiConfig(task="19"))


def test_validation_is_a_tenth_of_each_tasks_stories_taken_whole(tmp_path):
    unpack(tmp_path, "en", [1, 2])
    data = load_data(BabiConfig(task="1,2", data_dir=str(tmp_path), validation_share=0.1))
    for task in (1, 2):
        train, validation = data.splits["train"][task], data.splits["validation"][task]
        assert (len(train), len(validation)) == (36, 4)
        assert not {e.context for e in train} & {e.context for e in validation}


def test_the_test_file_is_not_read_when_it_is_not_to_be_scored(tmp_path):
    unpack(tmp_path, "en", [1])
    archive.task_file(tmp_path / "babi", "en", 1, "test").write_text("Not a story.")
    assert list(load_data(BabiConfig(data_dir=str(tmp_path), score_test=False)).splits) == ["train"]


def test_a_training_file_alone_is_not_scored_on_an_official_test_file(tmp_path):
    (tmp_path / "own.txt").write_text(STORIES)
    assert list(load_data(BabiConfig(train_file=str(tmp_path / "own.txt"))).splits) == ["train"]


@pytest.mark.parametrize("variant", ["en", "hn"])
def test_every_real_task_has_its_thousand_questions(real_data, variant):
    folder = real_data("babi").parent
    data = load_data(BabiConfig(task="all", variant=variant, data_dir=str(folder)))
    assert [len(own) for split in data.splits.values() for own in split.values()] == [1000] * 40
