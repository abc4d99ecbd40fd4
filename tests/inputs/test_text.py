import gzip
import json
import os

import pytest

from qa_models.errors import InputError
from qa_models.inputs.text import MAX_FILE_BYTES, parse_json, read_lines


def test_byte_order_mark_and_line_ends_do_not_show(tmp_path):
    path = tmp_path / "text"
    path.write_bytes(b"\xef\xbb\xbfa\r\nb\rc\xe2\x80\xa8d\n")
    assert list(read_lines(path)) == ["a\n", "b\n", "c\u2028d\n"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_text_is_read_as_windows_saves_it(tmp_path, encoding):
    lines = ["Is it charset=windows-1252?\n", "At the café, soup is £9 a bowl.\n"]
    (tmp_path / "text").write_text("".join(lines), encoding=encoding, newline="\r\n")
    assert list(read_lines(tmp_path / "text")) == lines


def test_utf_8_with_many_signs_is_read_as_utf_8(tmp_path):
    (tmp_path / "text").write_text(line := "The café asks £9, or €10.\n", encoding="utf-8")
    assert list(read_lines(tmp_path / "text")) == [line]


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("Кто построил маяк? Маяк построил Иван.", "cp1251", " is not UTF-8, UTF-16 or Windows"),
        ("誰が灯台を建てましたか", "shift_jis", " is not UTF-8"),
        ("Who built it?", "utf-16-le", ", line 1: this holds a NUL"),
    ],
)
def test_another_encoding_is_refused(tmp_path, text, encoding, message):
    (tmp_path / "text").write_text(text, encoding=encoding)
    with pytest.raises(InputError, match=f"text{message}.* In Excel, choose .CSV UTF-8"):
        list(read_lines(tmp_path / "text"))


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


def test_a_nul_deep_in_a_file_is_named_by_its_line(tmp_path):
    (tmp_path / "text").write_bytes(b"a\r\n" * 50_001 + b"\0")
    with pytest.raises(InputError, match="line 50002: this holds a NUL"):
        list(read_lines(tmp_path / "text"))


def test_numbers_stay_as_written():
    assert parse_json("[1.50, 1e3, 12]", "f") == ["1.50", "1e3", "12"]


def test_100_levels_are_read_and_more_are_refused():
    assert str(parse_json("[" * 100 + "]" * 100, "f")).count("[") == 100
    with pytest.raises(InputError, match="f, line 4: the JSON is nested too deeply"):
        parse_json('[{"a":' * 50 + "[]" + "}]" * 50, "f", first_line=4)


def test_only_open_brackets_outside_strings_are_levels():
    wide = [["\\"], *[{}] * 200, '"' + "[" * 200]
    assert parse_json(json.dumps(wide), "f") == wide
    with pytest.raises(InputError, match="nested too deeply"):
        parse_json(f'["{"]" * 200}", {"[" * 200}', "f")


def test_a_syntax_error_names_the_line_in_the_file():
    with pytest.raises(InputError, match="f, line 8, column 2: this is not valid JSON"):
        parse_json('{"a": 1\n "b": 2}', "f", first_line=7)


def test_a_repeated_key_is_named():
    with pytest.raises(InputError, match="the key 'q1' twice"):
        parse_json('{"q1": "a", "q1": "b"}', "f")
