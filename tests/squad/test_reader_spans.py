import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_models.squad.answering.spans import greedy_span, ranked_spans
from qa_models.squad.text.tokens import has_tokens, tokenize
from qa_models.squad.text.values import find_units
from qa_models.squad.text.windows import WINDOW_TOKENS, windows


def search(text, start, end, longest=15):
    """Returns every span's text, where the pointers favour the tokens at these two characters."""
    tokens = tokenize(text)
    pointer = np.full((2, len(tokens.words)), 1e-3)
    pointer[[0, 1], [tokens.covering(at, at + 1)[0] for at in (start, end)]] = 1
    return [text[a:b] for a, b, _ in ranked_spans(pointer, find_units(text, tokens), longest)]


@given(
    st.lists(st.tuples(*[st.sampled_from([0.0, 0.125, 0.25, 0.5])] * 2), min_size=1, max_size=9),
    st.integers(1, 12),
)
def test_the_search_takes_the_likeliest_span_that_overlaps_none_before_it(pairs, longest):
    start, end = pointer = np.array(pairs).T
    every = [
        (first, last, start[first] * end[last])
        for first in range(len(start))
        for last in range(first, min(first + longest, len(start)))
    ]
    expected = []
    for first, last, probability in sorted(every, key=lambda span: -span[2]):
        if all(2 * last < a or b <= 2 * first for a, b, _ in expected):
            expected.append((2 * first, 2 * last + 1, probability))
    text = " ".join("x" * len(pairs))
    assert list(ranked_spans(pointer, find_units(text, tokenize(text)), longest)) == expected


def test_greedy_pointers_can_miss_the_likeliest_span():
    pointer = np.array([[0.4, 0.0, 0.6], [0.0, 0.9, 0.1]])
    units = find_units("a b c", tokenize("a b c"))
    assert greedy_span(pointer, units) == (4, 5, pytest.approx(0.06))
    assert next(ranked_spans(pointer, units, 15)) == (0, 3, pytest.approx(0.36))


@pytest.mark.parametrize(
    "value",
    [
        *("-7 °F", "\u22123.5e-4", "+0.25", "-.75", ".125", "-$1,200.50", "-12.5%", "06:45:10"),
        *("2031-04-09", "(020) 555-0142", "v3.1.0-rc2", "4.0-beta", "3.11.7", "10.0.0.1:8080"),
        *("ines.varga+bees@post.example.net", "https://example.org/a_(b)/c.html?d=1&e=2#f"),
        *("www.example.org/x", "~/.config/hive/ignore", "/etc/fstab", "../../a/b", "C:\\Users\\me"),
        *(".profile", "$HOME/bin", "max_wal_size", "__init__.py", "os.path.join"),
        *("--dry-run", "-f", "--out-dir=<path>", "--color[=when]", "--log.level=2"),
        *("example.org/a?b=1#c", "2.0rc1", "3.12a1", "10:30am", "2031-04-09T06:45:10Z", "C++"),
        *("a1:b2:c3:d4:e5:f6", "2001:db8::1", "pathlib.Path", "src/**/*.py", "/etc/<name>/conf"),
        *("C:\\Program Files\\a.exe", "%APPDATA%\\pip\\pip.ini", "${HOME}/.config/x", "-\xbd"),
        *("main\xadtenance@example.org", "--no\u2011cache", "1\u202f000", "-\u200e18"),
    ],
)
@pytest.mark.parametrize(
    "frame", ["It is {}.", "({}), they say", "{}\nand so on", "Use `{}` now", "**{}** or 'so'"]
)
def test_a_value_comes_whole_wherever_in_it_the_pointers_fall(value, frame):
    text = frame.format(value)
    for at in range(text.index(value), text.index(value) + len(value)):
        if has_tokens(text[at]):
            assert search(text, at, at)[0] == value


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("from 1914-1918 on", "1918"),
        ("a 1.5-mile walk", "1.5"),
        ("the U.S.-led force", "led"),
        ("it was in Oslo.The rest", "Oslo"),
        ("wait...5 more", "5"),
        ("steps: 1) wash 2) dry", "wash 2) dry"),
        ("if a < b and c > d", "a < b"),
        ("at p<0.05 in the first group of those with age>65 years", "p<0.05"),
        ("run sort <in.txt and then send the rest 2>err.log", "sort <in.txt"),
        ("on [0, 1) it rises and then it falls on (2, 3]", "[0, 1)"),
        ("mail 'bob@example.org' now", "bob@example.org"),
        ("built in 1911.The next", "1911"),
        ("see https://example.org/x,https://example.net/y", "https://example.org/x"),
        ("https://example.org/a\u3002次の文", "https://example.org/a"),
    ],
)
def test_what_is_not_one_value_can_be_answered_in_part(text, part):
    start = text.index(part)
    assert search(text, start, start + len(part) - 1)[0] == part


@pytest.mark.parametrize("pair", ["()", "[]", "{}", "<>", '""', "\u201c\u201d", "``", ("**", "**")])
def test_an_answer_has_both_brackets_of_a_pair_or_neither(pair):
    text = f"in Bergen {pair[0]}west Norway{pair[1]} today"
    assert search(text, 3, text.index("Norway"))[0] == text[3:-6]
    assert search(text, text.index("west"), text.index("Norway"))[0] == "west Norway"


def test_a_span_is_cut_rather_than_widened_over_a_long_aside():
    text = "Bergen (a port on the west coast with seven hills) rains"
    assert search(text, 0, text.index("a port"))[0] == "Bergen"


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\n \t\n", "\f", "\n\u200b\n", "\n>\n> "])
def test_no_answer_crosses_a_blank_line(gap):
    text = f"Ines Varga{gap}Otto Lind"
    assert not any(gap in span for span in search(text, 0, len(text) - 1))
    assert search("Ines\r\nVarga", 0, 6)[0] == "Ines\r\nVarga"


@given(st.text(st.sampled_from('ab1 .-/()<>"\n@'), min_size=1).filter(str.strip), st.data())
def test_any_text_has_spans_and_none_of_them_overlap(text, data):
    tokens = tokenize(text)
    pointer = np.random.default_rng(data.draw(st.integers(0, 9))).random((2, len(tokens.words)))
    spans = sorted(ranked_spans(pointer, find_units(text, tokens), 4))
    assert spans
    assert all(one.end <= after.start for one, after in itertools.pairwise(spans))


@given(st.integers(1, 5_000))
def test_windows_own_each_token_once_and_away_from_their_cuts(length):
    tokens, parts = list(range(length)), windows(length)
    assert [t for part in parts for t in tokens[part.read][part.owned_within]] == tokens
    assert (len(parts) == 1) == (length <= WINDOW_TOKENS)
    for part in parts:
        assert len(tokens[part.read]) <= WINDOW_TOKENS
        assert part.read.start == 0 or part.owned.start - part.read.start >= 32
        assert part.read.stop == length or part.read.stop - part.owned.stop >= 32


def test_no_answer_begins_with_a_headings_mark():
    text = "## Oil\n\nUse # 5, or C#.\n\n# Care"
    found = search(text, 0, 1, longest=1)
    assert sorted(found) == sorted(["Oil", "Use", "#", "5", ",", "or", "C#", ".", "Care"])
