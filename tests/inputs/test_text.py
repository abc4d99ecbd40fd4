import gzip
import os

import pytest

from qa_models.errors import InputError
from qa_models.inputs.text import MAX_FILE_BYTES, parse_json, read_lines


def test_byte_order_mark_and_line_ends_do_not_show(tmp_path):
    path = tmp_path / "text"
    path.write_bytes(b"\xef\xbb\xbfa\r\nb\rc\xe2\x80\xa8d\n")
    assert list(read_lines(path)) == ["a\n", "b\n", "c\u2028d\n"]


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("cp1252", "2: this is not UTF-8"),
        ("utf-16", "1: this is not"),
        ("utf-16-le", "2: this is not"),
    ],
)
def test_another_encoding_is_refused_with_its_line(tmp_path, encoding, message):
    path = tmp_path / "text"
    path.write_text("a\ncafé\n", encoding=encoding)
    with pytest.raises(InputError, match=f"text, line {message}.* In Excel, choose .CSV UTF-8"):
        list(read_lines(path))


@pytest.mark.parametrize(("name", "reason"), [("absent", "No such file"), ("", "Is a directory")])
def test_an_unreadable_path_is_named(tmp_path, name, reason):
    with pytest.raises(InputError, match=f"Cannot read .*{name}: {reason}"):
        list(read_lines(tmp_path / name))


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    path = tmp_path / "sparse"
    path.touch()
    os.truncate(path, MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="more than the limit of 1,073,741,824 bytes"):
        next(read_lines(path))


def test_a_pipe_has_the_same_limit():
    reader, writer = os.pipe()
    os.write(writer, b"123456789\n" * 3)
    os.close(writer)
    with pytest.raises(InputError, match="more than the limit of 25 bytes"):
        list(read_lines(f"/dev/fd/{reader}", max_bytes=25))
    os.close(reader)


def test_the_limit_counts_unpacked_bytes(tmp_path):
    (tmp_path / "f.gz").write_bytes(gzip.compress("é".encode() * 600))
    assert list(read_lines(tmp_path / "f.gz", max_bytes=1_200)) == ["é" * 600]
    with pytest.raises(InputError, match="more than the limit of 1,199 bytes"):
        list(read_lines(tmp_path / "f.gz", max_bytes=1_199))


@pytest.mark.parametrize(("bad", "cause"), [(b"\xe9", "is not UTF-8"), (b"\0", "holds a NUL")])
def test_a_bad_byte_deep_in_a_file_is_named_by_its_line(tmp_path, bad, cause):
    (tmp_path / "text").write_bytes("é\r\n".encode() * 50_001 + bad)
    with pytest.raises(InputError, match=f"line 50002: this {cause}"):
        list(read_lines(tmp_path / "text"))


def test_numbers_stay_as_written():
    assert parse_json("[1.50, 1e3, 12]", "f") == ["1.50", "1e3", "12"]


def test_100_levels_are_read_and_far_more_are_refused():
    assert str(parse_json("[" * 100 + "]" * 100, "f")).count("[") == 100
    with pytest.raises(InputError, match="f, line 4: the JSON is nested too deeply"):
        parse_json("[" * 200_000, "f", first_line=4)


def test_a_syntax_error_names_the_line_in_the_file():
    with pytest.raises(InputError, match="f, line 8, column 2: this is not valid JSON"):
        parse_json('{"a": 1\n "b": 2}', "f", first_line=7)


def test_a_repeated_key_is_named():
    with pytest.raises(InputError, match="the key 'q1' twice"):
        parse_json('{"q1": "a", "q1": "b"}', "f")
