import pytest


@pytest.mark.parametrize(
    ("content", "kept"),
    [
        ("Give --config <path> in /home/<user>/.", "Give --config <path> in /home/<user>/."),
        ("Add a <script> tag.\n\nThen </script>.", "Add a <script> tag.\n\nThen"),
        ("<name>\n\nIt is required.", "<name>\n\nIt is required."),
        ("Press <kbd>Esc</kbd>.<!-- or --><br>Wait.", "Press Esc.\nWait."),
        ("--- \rtitle: Pump \rtags: x\r--- \rIt is red.", "Pump\n\nIt is red."),
        ("<div>\n\nIt is red.\n\n</div>", "It is red."),
        ("---\nNote: not as root.\n\nIt wipes it.\n\n---\nRest.", "Note: not as root."),
    ],
)
def test_markdown_keeps_what_only_looks_like_markup(texts, content, kept):
    assert texts("a.md", content)[0].startswith(kept)


def test_rst_keeps_sphinx_code_and_notes_and_includes_no_file(texts, write, folder):
    write({"secret.txt": "hidden"})
    text = f"""
.. toctree::

   other

.. include:: {folder}/secret.txt

.. csv-table::
   :file: {folder}/secret.txt

.. code-block:: sh
   :caption: Start

   pump --on

.. note:: Wear *gloves*.
"""
    assert texts("a.rst", text) == ["pump --on\n\nWear gloves."]


def test_markdown_keeps_numbers_notes_and_front_matter_and_loses_struck_text(lines):
    text = "---\nowner: Ann\nlayout: page\n---\n3. Pay ~~40~~55.\n3. Row.\n\n[^1]: Slowly\n"
    assert lines("a.md", text) == ["3. Pay 55.", "4. Row.", "Slowly", "owner: Ann"]


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        ("Name|Ann Rowe\n-|-\nRole|Cox", ["Name: Ann Rowe", "Role: Cox"]),
        ("Name|Meaning\n-|-\nRole|Job", ["Name: Role; Meaning: Job"]),
        ("Boat|Hire||\n-|-|-\n||Hour|Day\nGig|£9|£30", ["Boat: Gig; Hire Hour: £9; Hire Day: £30"]),
    ],
)
def test_the_one_header_row_that_markdown_demands_may_be_none_or_two(lines, table, rows):
    assert lines("a.md", table) == rows


def test_markdown_goes_on_after_a_deep_list_or_says_that_it_stops(lines, unread):
    def nested(depth):
        return "".join(f"{'  ' * level}- a\n" for level in range(depth)) + "\nThe end."

    assert lines("a.md", nested(30))[-2:] == [f"{'  ' * 29}- a", "The end."]
    assert unread("a.md", nested(30)) == []
    assert "50 levels deep" in unread("a.md", nested(60))[0]


def test_a_long_line_costs_rst_no_other_line(lines, unread):
    assert " ".join(lines("a.rst", f"{'Row. ' * 3000}\n\nThe end.")).count("Row.") == 3000
    assert lines("a.rst", text := f"{'a' * 100_001}\n\nThe end.") == ["The end."]
    assert unread("a.rst", text) == ["line 1 is longer than 100,000 characters"]


def test_rst_keeps_code_samples_fields_and_broken_tables_as_typed(lines):
    text = ":Owner: Ann\n\nWrite::\n\n  .. note:: See :ref:`oars`.\n\n+----+\n| Punt |\n+--+\n"
    assert lines("a.rst", text) == [
        *["Owner:", "Ann", "Write:", ".. note:: See :ref:`oars`."],
        *["+----+", "| Punt |", "+--+"],
    ]


def test_an_rst_image_opens_no_file(texts, write, folder):
    write({"secret.svg": "<svg xmlns='http://www.w3.org/2000/svg'><p xmlns=''>hidden</p></svg>"})
    assert texts("a.rst", f"Row.\n\n.. image:: {folder}/secret.svg\n   :loading: embed\n") == [
        "Row."
    ]
