import pytest


def test_html_loses_its_scripts_menus_anchors_and_table_of_contents(read):
    page = """<title>Pump</title><style>p {}</style><nav>Home</nav><script>go()</script>
    <ul><li>1. <a href="#care">Care</a><li><a href="b.html">Repairs</a></ul><!-- draft -->
    <h2>Care<a class="headerlink" href="#care">\xb6</a></h2>
    <p>See <a href="b.html">Repairs</a> first.<sup><a href="#n">1</a></sup>
    <p><a href="https://example.org/x">https://example.org/x</a><div class="footer">2020</div>"""
    (passage,) = read("a.html", page)
    assert passage.passage == "Pump\n\nCare\n\nSee Repairs first.\n\nhttps://example.org/x"
    assert passage.heading == "Pump > Care"


def test_html_keeps_lists_code_and_rows_with_their_columns_names(read):
    page = """<ul><li>Oil<li>2<sup>10</sup> litres</ul><pre>if hot:\n    stop --now</pre>
    <table><tr><th>Part<th>Life<tr><td>Seal<td>2 years</table>
    <table><tr><td>Weight<td>9 kg</table>"""
    assert read("a.html", page)[0].passage.split("\n\n") == [
        "- Oil",
        "- 2^10 litres",
        "if hot:\n    stop --now",
        "Part: Seal; Life: 2 years",
        "Weight: 9 kg",
    ]


def test_html_is_read_in_the_encoding_that_it_names(texts):
    page = '<meta charset="windows-1252"><p>Caf\xe9'.encode("cp1252")
    assert texts("a.html", page) == ["Caf\xe9"]


@pytest.mark.parametrize(
    ("page", "kept"),
    [
        ("<ul><li><a href='https://sqlite.org'>SQLite</a></ul>", "- SQLite"),
        ("<table><tr><td><a href='a.html'>Aqua</a><td>$249</table>", "Aqua: $249"),
        ("<table><tr><td>1.<td><a href='a.html'>Aqua</a></table>Rest", "Rest"),
        ("<p>Click <button>Reset</button>.</p><button>Top</button>", "Click Reset."),
        ("<h2><button aria-expanded=false>Life?</button></h2><p hidden>Long", "Life?\n\nLong"),
        ("<p>Shown<p hidden>Loading", "Shown"),
    ],
)
def test_html_keeps_facts_in_links_buttons_and_folded_sections(texts, page, kept):
    assert texts("a.html", page) == [kept]
