"""The page's sections on the SQuAD report."""

import math
from collections.abc import Mapping, Sequence

from experiments import tables
from experiments.reproduce import plan, plots, published, spread
from experiments.reproduce.pictures import Gallery
from experiments.reproduce.records import Record, Records

_SCORES = {"exact_match": "Exact match", "f1": "F1", "token_f1": "The report's F1"}
_BREAKDOWNS = {
    "question_type": "Question word",
    "answer_words": "Words in the answer",
    "passage_words": "Words in the passage",
}


def sections(records: Records, gallery: Gallery) -> list[str]:
    long_run = next(iter(records.of(plan.MATCH_LSTM)), None)
    return [_report(records), _long_run(long_run, gallery), _ablations(records)]


def _report(records: Records) -> str:
    return f"""## The SQuAD report

Scores are in percent, on the dev file, with the weights after the last step. "F1" is SQuAD's own,
and [the report's](squad.md#the-network) counts the tokens of all passages together. Word vectors
are the frozen input table of `all-MiniLM-L6-v2`, not GloVe.

### As its authors ran it

The `report` preset trains on 500 examples, with states of 10 and passages cut to 40 tokens. The
authors say only that its F1 was small.

{_table({"`report`": _dev(records.of(plan.REPORT))})}"""


def _long_run(run: Record | None, gallery: Gallery) -> str:
    title = "### `match-lstm` on the whole training file"
    if run is None:
        return f"{title}\n\n*Not run.*"
    counts = run["questions"]
    epoch = math.ceil(counts["train"] / plan.MATCH_LSTM.runs[0].config().batch_size)
    peers = [
        [name, "", *(f"{score:.1f}" for score in scores), ""]
        for name, scores in published.SQUAD.items()
    ]
    curve = {"curves": run["curves"], "epoch": epoch}
    kinds = {name: run["breakdowns"][kind] for kind, name in _BREAKDOWNS.items()}
    seen = run["explanation"]
    cores = "one core" if run["cores"] == 1 else f"{run['cores']} cores"
    return f"""{title}

This is the report's network at Wang and Jiang's size, with vectors {run["vector_size"]} wide. \
Its {run["steps_taken"]:,} steps took
{run["train_seconds"] / 60:.0f} minutes on {cores}. That is \
{run["steps_taken"] / epoch:.1f} epochs of {counts["train"]:,} questions, with \
{counts["validation"]:,} more
held out for the curve. The flags [shorten its training](reports.md#training-the-reader-in-hours), \
and change no layer.
`--steps={run["steps"]}` in place of `--max_minutes` takes as many steps on any machine.

```sh
{run["command"]}
```

{_table({"`match-lstm`": _dev([run]), "The same, with greedy pointers": [run["greedy"]]}, peers)}

Wang and Jiang's figure is with GloVe and ours is with MiniLM's embeddings, so the two do not
compare the networks alone.

A validation question has one right answer and a dev question has several, so the validation curve
is lower than the dev score.

{gallery.show("learning-curve", "Loss and validation scores", plots.learning_curve, curve)}

The next chart gives its F1 by kind of question, with the number of questions in brackets.

{gallery.show("breakdowns", "F1 by question word and by length", plots.breakdowns, kinds)}

These are its attention and pointers on a passage that we wrote. It answers "{seen["answer"]}".

{gallery.show("attention", "The weight of each question word", plots.attention, seen)}"""


def _ablations(records: Records) -> str:
    whole, small = records.of(plan.WHOLE), plan.SMALL
    readers = {"The whole network": _dev(whole)}
    readers["With greedy pointers, on the same weights"] = [run["greedy"] for run in whole]
    readers |= {name: _dev(records.of(one)) for name, one in plan.ABLATIONS.items()}
    return f"""### What each part is worth

Each run takes {small["steps"]:,} steps on cropped passages, with states of {small["units"]}, \
vectors of {small["vector_size"]} and the long
run's other flags. That is a third of an epoch, so the table says what helps early, and not what
helps in the end.

{_table(readers)}"""


def _dev(runs: Sequence[Record]) -> list[Record]:
    return [run["scores"]["dev"] for run in runs]


def _table(readers: Mapping[str, Sequence[Record]], more: Sequence[list[str]] = ()) -> str:
    body = [
        [name, str(len(seeds)), *(spread.written([one[key] for one in seeds]) for key in _SCORES)]
        for name, seeds in readers.items()
    ]
    return tables.markdown(["Reader", "Seeds", *_SCORES.values()], [*body, *more])
