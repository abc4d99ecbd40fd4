"""docs/reproduction.md and its pictures, from the records alone."""

from pathlib import Path

from experiments.reproduce import conclusions, page_babi, page_squad, plan
from experiments.reproduce.pictures import Gallery
from experiments.reproduce.records import Records

NAME = "reproduction.md"

_GENERATED = "**Some of these runs are on generated data. Their figures are not benchmark scores.**"


class Page:
    """The page that some records give."""

    def __init__(self, records: Records) -> None:
        self._gallery = Gallery()
        generated = any(record["source"] == "sample" for record in records.all())
        sections = [
            "<!-- `make reproduce` writes this page. Edit experiments/reproduce/, not this. -->",
            "# Both reports, reproduced",
            *([_GENERATED] if generated else []),
            _introduction(),
            *page_babi.sections(records, self._gallery),
            *page_squad.sections(records, self._gallery),
            conclusions.section(records),
        ]
        self.text = "\n\n".join(sections) + "\n"

    def save(self, docs: Path) -> None:
        """Writes the page, and draws its pictures."""
        for picture in self._gallery:
            picture.save(docs)
        (docs / NAME).write_text(self.text, encoding="utf-8")

    def stale_pictures(self, docs: Path) -> list[str]:
        """Returns the names of those that are missing, or were drawn from other data."""
        return [picture.name for picture in self._gallery if not picture.is_saved(docs)]


def _introduction() -> str:
    return f"""This page sets our results beside those of [the two reports](reports.md). Every \
seed is shown, counting
from 0, and no run or epoch was chosen by a test or dev score. Each run's seed, command and scores
are in [reproduction.jsonl](../experiments/results/reproduction.jsonl). The times there are from an
AMD EPYC.

```sh
make reproduce                          # everything; it says first how long that will take
make reproduce ARGS=--parts=table1      # one part
make reproduce ARGS=--dry_run           # only the time and the commands
```

The parts are {", ".join(f"`{part}`" for part in plan.PARTS)}.
[Commands](commands.md#make-reproduce) has the other flags."""
