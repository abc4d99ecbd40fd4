"""Tables of results."""

from collections.abc import Iterable, Sequence


def markdown(header: Sequence[str], body: Iterable[Sequence[str]], names: int = 1) -> str:
    """Returns a table whose first columns are names, and whose others are figures."""
    rule = ["---"] * names + ["---:"] * (len(header) - names)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))
