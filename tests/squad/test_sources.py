"""SQuAD from files, from the sample, and through TFDS from a loopback server."""

import hashlib
import http.server
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from qa_models.errors import InputError
from qa_models.squad.config import SquadConfig
from qa_models.squad.sources import load_data

SAMPLE = Path(__file__).parents[2] / "data" / "samples" / "questions.json"
FILES = {
    "train-v1.1.json": SAMPLE.read_bytes(),
    "dev-v1.1.json": SAMPLE.read_bytes().replace(b"1871", b"1902"),
}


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
    import tensorflow_datasets as tfds

    from qa_models.squad.builder import Builder

    infos = {
        url: tfds.download.checksums.UrlInfo(
            tfds.core.utils.Size(len(FILES[info.filename])),
            hashlib.sha256(FILES[info.filename]).hexdigest(),
            info.filename,
        )
        for url, info in Builder.url_infos.items()
        if info.filename in FILES
    }
    patch.setattr(Builder, "url_infos", infos)


@pytest.fixture
def mirror(monkeypatch):
    """Serves `FILES` on loopback. Setting `fault` spoils what it sends."""
    stand_in_checksums(monkeypatch)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.fetched.append(self.path)
            body = FILES[self.path.removeprefix("/copies/")]
            self.send_response(404 if server.fault == "absent" else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write({"cut": body[:100], "altered": body.upper()}.get(server.fault, body))

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.fault, server.fetched = None, []
        monkeypatch.setenv("QA_MODELS_MIRROR", f"http://127.0.0.1:{server.server_port}/copies")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_download_gives_what_the_files_give_and_then_works_offline(
    mirror, tmp_path, monkeypatch, capsys
):
    files, downloaded = load(data_dir=write_official(tmp_path / "files")), load(data_dir=tmp_path)
    assert (files.source, downloaded.source) == ("files", "tfds")
    assert downloaded.train == files.train
    assert set(downloaded.dev) == set(files.dev) != set(files.train)
    assert capsys.readouterr().out == ""
    monkeypatch.setenv("QA_MODELS_MIRROR", "http://127.0.0.1:9")
    assert load(data_dir=tmp_path) == downloaded


@pytest.mark.parametrize(
    ("fault", "message"),
    [("altered", "wrong checksum"), ("cut", "was cut off"), ("absent", "HTTP code: 404")],
)
def test_a_bad_download_is_an_error_and_the_next_try_succeeds(mirror, tmp_path, fault, message):
    mirror.fault = fault
    with pytest.raises(InputError, match=f"Cannot download SQuAD: .*{message}. Put train-v1.1"):
        load(data_dir=tmp_path)
    mirror.fault = None
    assert len(load(data_dir=tmp_path).train) == 7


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
