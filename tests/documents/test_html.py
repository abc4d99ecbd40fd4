import pytest


def test_html_loses_its_scripts_menus_anchors_and_table_of_contents(read):
    page = """<title>Pump</title><style>p {}</style><nav>Home</nav><script>go()</script>
    <ul><li>1. <a href="#care">Care</a><li><a href="b.html">Repairs</a></ul><!-- draft -->
    <h2>Care<a class="headerlink" href="#care">\xb6</a></h2>
    <p>See <a href="b.html">Repairs</a> first.<sup><a href="#n">1</a></sup>
    <p><a href="https://example.org/x">https://example.org/x</a>"""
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
        ("<h2>Chair</h2><p><a href='/people/odile'>Odile Marsh</a>", "Chair\n\nOdile Marsh"),
        ("<h2>Board</h2><ul><li><a href=a>Ann</a><li><a href=b>Bo</a>", "Board\n\n- Ann\n\n- Bo"),
        ("<dl><dt>Author<dd><a href='/u/bo'>Bo</a></dl><a href=2.html>Next</a>", "Author\nBo"),
        ("<a aria-controls=a>Life?</a><hr><p id=a style='display:none'>Long", "Life?\n\nLong"),
        ("<table><tr><td><a href=a>Ann</a><td>555 0199</table>", "Ann: 555 0199"),
        ("<table><tr><th>Kit<td><ul><li>oars<li>a map</ul></table>", "Kit: oars, a map"),
        (
            "<h2>Crew</h2><a href=crew#a>A</a> <a href=crew#b>B</a> <a href=crew#c>C",
            "Crew\n\nA B C",
        ),
        ("<h2>Care</h2><a href=#a>A</a> <a href=#b>B</a> <a href=#c>C</a><p>Oil.", "Care\n\nOil."),
        ("<p>Room: <input value=Oak><input type=hidden value=x>", "Room: Oak"),
        ("<p>Click <button>Reset</button>.</p><button>Top</button>", "Click Reset."),
        ("<h2><button aria-expanded=false>Life?</button></h2><p hidden>Long", "Life?\n\nLong"),
        ("<h2>Crew</h2><a href=#a>A</a> <a href=#b>B</a> <a href=#c>C", "Crew\n\nA B C"),
        ("<div style='display:flex'><span>12</span><span>34</span></div>", "12 34"),
        ("<div role=row><span role=cell>12</span><span role=cell>34</span></div>", "12 34"),
        ("2<sup>n</sup> 3<sup>1</sup>&frasl;<sub>2</sub> 1<sup>st</sup>", "2^n 3 1\u20442 1st"),
        ("10<sup>1.5</sup> 10<sup>&ndash;3</sup>", "10^1.5 10^\u20133"),
        ("<p>Shown<p hidden>Loading", "Shown"),
    ],
)
def test_html_keeps_facts_in_links_buttons_and_folded_sections(texts, page, kept):
    assert texts("a.html", page) == [kept]


@pytest.mark.parametrize(
    "page",
    [
        "Fee: <span style='color:red; DISPLAY : none'>40</span>55",
        "Fee: <span style='visibility:hidden'>40<i style='visibility:visible'>55</i></span>",
        "<style>/* a */ .x, p > .old {display:none}</style><p>Fee: <i class=old>40</i>55",
        "<style>#a {display:inline} i {display:none}</style>Fee: <i>40</i><i id=a>55</i>",
        "<style>i {display:none!important}</style>Fee: <i style='display:inline'>40</i>55",
        "<style>@media print {i {display:none}} body {display:none}</style>Fee: <i>55</i>",
        "<style>i {display:none} @media (min-width:9em) {i {display:inline}}</style>Fee: <i>55</i>",
        "<style>.c1 {text-decoration:line-through}</style>Fee: <span class=c1>40</span>55",
        "Fee:<s> 40 </s><del>45</del><strike>50</strike><ins>55</ins>",
        "<table><tr><td>Fee<td hidden>40<td>55<tr style='display:none'><td>Cost<td>9</table>",
        "Fee: 55<section role=region style='display:none'>Cost: 9</section><video>No video</video>",
        "<p>Fee: 55<div hidden><main>Cost: 9</main></div>",
        "<p>Fee: 55<div style='visibility:hidden'><p class=footer>Cost: 9</div>",
        "<body style='visibility:hidden'><main>Fee: 55</main>",
        "<p>Fee: 55<div hidden><p class=footer>Cost: 9</div>",
        '<html><head><title/><script src="a.js"/></head><body><p>Fee: <![CDATA[55]]></p>',
        pytest.param(f"<script>{'if (a<b && c>d) go();' * 3000}</script>Fee: 55", id="script"),
        "<meta name=generator content='Sphinx 7'>Fee: 55<div class=footer>Made with Sphinx</div>",
        pytest.param("<div>" * 1900 + "Fee: 55", id="deep"),
        pytest.param("<p><font></p>" * 1000 + "<p><a name=x>" * 3000 + "Fee: 55", id="unclosed"),
    ],
)
def test_html_is_read_as_a_browser_shows_it(texts, page):
    assert texts("a.html", page) == ["Fee: 55"]


def test_what_stands_around_a_pages_main_part_comes_last_under_no_heading(read):
    page = """<aside>Open from nine.</aside><main><h1>Hire</h1>Punts are £9.</main>
    <footer><p><a href=terms.html>Terms</a><p>Call 555 0199.</footer>"""
    assert [(passage.heading, passage.passage) for passage in read("a.html", page)] == [
        ("Hire", "Hire\n\nPunts are £9."),
        (None, "Open from nine.\n\nCall 555 0199."),
    ]


@pytest.mark.parametrize(
    ("page", "items"),
    [
        ("<ol start=3><li>a<li value=7>b<li>c</ol>", ["3. a", "7. b", "8. c"]),
        ("<ol type=I start=4><li>a<ul><li>b<p>c</ul></ol>", ["IV. a", "  - b", "    c"]),
        ("<ol reversed><li>a</li><ol type=a><li>b</ol><li>c</ol>", ["2. a", "  a. b", "1. c"]),
        ("<ol><li><span style='float:left'>(b)</span>a</ol>", ["(b) a"]),
        ("<p style='mso-list:l0 level1'>1. a<p style='mso-list:l0 level2'>o b", ["1. a", "  - b"]),
    ],
)
def test_items_have_the_markers_that_a_reader_sees(lines, page, items):
    assert lines("a.html", page) == items


def test_a_table_that_lays_out_a_page_gives_its_sections_and_its_inner_table(lines):
    inner = "<table><thead><tr><td>Who<td>Where<tbody><tr><td>Ann<td>Hull</table>"
    page = f"<table><tr><td>Welcome<td><h2>Crew</h2>{inner}</table>"
    assert lines("a.html", page) == ["Welcome", "Crew", "Who: Ann; Where: Hull"]


def test_only_the_links_above_all_text_are_a_menu(lines):
    page = "<a href=1>Shop</a> <a href=2>Help</a><p>Led by<p><a href=a>Ann</a><p><a href=b>Bo</a>"
    assert lines("a.html", f"{page}<h1>Crew</h1>") == ["Led by", "Ann", "Bo", "Crew"]


@pytest.mark.parametrize("mark", ["bgcolor=silver", "class=top", "style='background:#ccc'"])
def test_a_header_is_told_by_its_shade_and_a_stripe_is_none(lines, mark):
    table = f"<table><tr {mark}><td>Tree<td>Bark<td>Leaf<tr><td>Oak<td>ridged<td>lobed"
    assert lines("a.html", table) == ["Tree: Oak; Bark: ridged; Leaf: lobed"]
    striped = lines("a.html", f"{table}<tr {mark}><td>Ash<td>grey<td>paired")
    assert striped[-1] == "Ash | grey | paired"


def test_lists_and_tables_are_read_to_their_limit(lines):
    assert lines("a.html", "<ul><li><table><td>" * 50 + "Row.")[0].endswith("- Row.")


def test_an_equation_is_read_once(texts):
    math = "<msup><mi>x</mi><mn>2</mn></msup><annotation>x squared</annotation>"
    assert texts("a.html", f"It is <math><semantics>{math}</semantics></math>.") == ["It is x^2."]
