"""Accounts for each line that Poppler's `pdftotext` finds in a PDF and we do not.

python -m experiments.documents.pdftotext FILE...
"""

import collections
import re
import subprocess
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from qa_models.documents.blocks import Block
from qa_models.documents.formats import pdf


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower())


def lines(path: Path) -> Iterator[tuple[str, int, str]]:
    """Yields each of `pdftotext`'s lines, after what became of it and its page."""
    ours: dict[int, str] = collections.defaultdict(str)
    for block in pdf.read(path.read_bytes()):
        if isinstance(block, Block) and block.page:
            ours[block.page] += " ".join([" ", *block.terms, block.text])
    whole = " ".join(words(" ".join(ours.values())))
    theirs = subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=True)
    for page, text in enumerate(theirs.stdout.split("\f"), 1):
        # A sentence or a list may have moved back a page. We join words at hyphens and at powers.
        near = ours[page - 1] + ours[page]
        known = {*words(near), *words(re.sub(r"[-^]", "", near))}
        known |= {*words(re.sub(r"(\w+)-(?=(\w+))", r"\1 \1\2 ", near))}
        for line in filter(words, text.splitlines()):
            yield _fate(line, known, whole), page, line


def _fate(line: str, known: set[str], whole: str) -> str:
    missing = [word for word in words(line) if word not in known]
    if not missing:
        return "kept"
    if re.search(r"(?:\. ?){4}|, \d+(?:\u2013\d+)?,?$", line):
        return "contents or index"
    if re.fullmatch(r"(?:Page )?(?:\d+|[ivx]+)", line.strip()):
        return "page number"
    if " ".join(words(re.sub(r"^(?:Chapter|Appendix) \w+: ", "", line))) in whole:
        return "said on another page"
    if all(word != (stem := word.rstrip("0123456789")) and stem in known for word in missing):
        return "footnote mark"
    return "other"


def main() -> None:
    counts: collections.Counter[str] = collections.Counter()
    for name in sys.argv[1:]:
        for fate, page, line in lines(Path(name)):
            counts[fate] += 1
            if fate == "other":
                print(f"{name}, page {page}: {line}")
    print(counts.total(), "lines:", dict(counts.most_common()))


if __name__ == "__main__":
    main()
