"""Tables of results."""

from collections.abc import Iterable, Sequence


def markdown(header: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    """Returns a table whose first column is names, and whose others are figures."""
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))
