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
