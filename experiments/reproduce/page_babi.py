"""The page's sections on the bAbI report, in the report's order."""

from collections.abc import Sequence
from statistics import fmean

from experiments import tables
from experiments.reproduce import drawings, plan, plots, published, rows, spread
from experiments.reproduce.measure_babi import REVERSING_CAP, RULES
from experiments.reproduce.pictures import Gallery
from experiments.reproduce.records import Record, Records


def sections(records: Records, gallery: Gallery) -> list[str]:
    return [
        _network(gallery),
        _table_1(records),
        _table_2(records),
        _table_3(records),
        _table_4(records),
        _readings(records),
        _figures(records, gallery),
        _word_map(records, gallery),
        _vectors(records),
    ]


def _network(gallery: Gallery) -> str:
    return f"""## The bAbI report

Each run trains on the English files of 1,000 examples, and is scored after its last epoch. A cell
gives our mean ± the standard deviation over seeds, with the report's figure in brackets. P and R
are the report's [ordered precision and recall](babi.md#scores), and accuracy is in percent. The
last column says whether our mean test P and R are both within {rows.TOLERANCE} of the report's. If
they are not, it gives the wider gap.

### Figures 1 and 2: the network

{gallery.show("figure-1", "In training, the decoder reads the target", drawings.network, True)}

{gallery.show("figure-2", "In prediction, it reads its own output", drawings.network, False)}"""


def _table_1(records: Records) -> str:
    body = []
    for (kind, value), one in plan.TABLE_1.items():
        cells = rows.cells(records.of(one), published.TABLE_1[kind, value])
        body.append([kind, value.replace("*", r"\*"), *cells])
    body += [["no network", name, *rows.cells(records.of(rule))] for rule, name in RULES.items()]
    return f"""### Table 1: one change at a time, on task 1

The starred rows are all the `baseline` preset. The report trained it again for each row, while we
show the same three runs. The last rows are simple rules that never read the question. A precision
of 1 with an accuracy of 0 means that the model writes nothing.

{rows.table(["Setting", "Value"], body)}"""


def _table_2(records: Records) -> str:
    body = [
        [str(task), *rows.cells(records.of(one), published.TABLE_2[task])]
        for task, one in plan.TABLE_2.items()
    ]
    return f"### Table 2: `optimal`, answering\n\n{rows.table(['Task'], body)}"


def _table_3(records: Records) -> str:
    tasks = {str(task): records.of(one) for task, one in plan.TABLE_3.items()}
    body = [[task, *rows.cells(runs)] for task, runs in tasks.items()]
    body.append(["Mean", *rows.cells(rows.over_tasks(tasks.values()), published.TABLE_3)])

    def scored(runs: Sequence[Record], way: str, score: str) -> list[float]:
        return [run[way][score] for run in runs if way in run]

    columns = [
        (way, score) for way in ("cut_targets", "short_inputs") for score in ("precision", "recall")
    ]
    by_task = {task: [scored(runs, *one) for one in columns] for task, runs in tasks.items()}
    by_task["Mean"] = [
        [fmean(seed) for seed in zip(*column, strict=False)]
        for column in zip(*by_task.values(), strict=True)
    ]
    others = [
        [task, *(spread.written(seeds, digits=3) for seeds in scores)]
        for task, scores in by_task.items()
    ]
    header = ["Task", "Cut targets, P", "Cut targets, R", "Short inputs, P", "Short inputs, R"]
    return f"""### Table 3: `optimal`, reversing

{rows.table(["Task"], body)}

The decoder stops at {REVERSING_CAP} tokens, so a longer target cannot be recalled whole. The \
report does not
say what it did with those. Here are the same models' test scores with every target cut to the cap,
and on only the inputs that fit it.

{tables.markdown(header, others)}"""


def _table_4(records: Records) -> str:
    body = [["`optimal`", *rows.cells(records.of(plan.OPTIMAL), published.TABLE_2[1])]]
    body += [
        [name, *rows.cells(records.of(one), published.TABLE_4[name])]
        for name, one in plan.TABLE_4.items()
    ]
    return f"### Table 4: BoW and NoContext, on task 1\n\n{rows.table(['Model'], body)}"


def _readings(records: Records) -> str:
    body = [
        [name, reading, *rows.cells(records.of(one), theirs)]
        for name, (theirs, readings) in plan.READINGS.items()
        for reading, one in readings.items()
    ]
    return f"""### Other readings

The report leaves some choices open, so the rows that differ from it were also trained with other
choices. None of these replaces a row above. [The two reports](reports.md#where-our-results-differ)
defines each reading, and says what it rules out.

{rows.table(["Row", "Reading"], body)}"""


def _figures(records: Records, gallery: Gallery) -> str:
    def by_length(name: str, objective: str) -> str:
        models = {
            model: [run["by_length"] for run in runs]
            for model, one in plan.BY_LENGTH[objective].items()
            if (runs := records.of(one))
        }
        return gallery.show(name, "Precision and recall by length", plots.by_length, models)

    curves = [run["curves"] for run in records.of(plan.OPTIMAL)]
    return f"""### Figure 4: `optimal` by epoch, on task 1

Here and below, a line is the median seed, and a band runs from the lowest seed to the highest.

{gallery.show("figure-4", "Loss, precision and recall by epoch", plots.by_epoch, curves)}

### Figures 5 and 6: by the input's length, on task 1

Each point covers the test stories that have one number of statements. `plain` and `GRU` are
`optimal` with each kind of recurrent unit. [`attention`](babi.md#attention) is our own preset. It
chooses its epoch on held-out training stories, and may write more than {REVERSING_CAP} tokens.

Answering:

{by_length("figure-5", "answer")}

Reversing:

{by_length("figure-6", "reverse")}"""


def _word_map(records: Records, gallery: Gallery) -> str:
    seeds = [run["words"] for run in records.of(plan.OPTIMAL)]

    def gathered(words: Sequence[Record], kind: str) -> str:
        own = {word["word"] for word in words if word["kind"] == kind}
        return f"{sum(word['nearest'] in own for word in words if word['word'] in own)}/{len(own)}"

    def length(words: Sequence[Record], kind: str) -> float:
        return fmean(word["norm"] for word in words if word["kind"] == kind)

    header = ["Kind", "Words whose nearest is of their kind, by seed", "Mean length of a vector"]
    body = [
        [
            kind,
            ", ".join(gathered(words, kind) for words in seeds) or spread.NOT_RUN,
            spread.written([length(words, kind) for words in seeds], digits=2),
        ]
        for kind in ("place", "name", "verb")
    ]
    first = seeds[0] if seeds else None
    return f"""### Figure 7: the embeddings

This is a t-SNE map of `optimal`'s embeddings after training on task 1 with seed 0. Such a map can
show clusters that do not exist, so the table measures the embeddings themselves.

{gallery.show("figure-7", "The words of task 1, coloured by kind", plots.word_map, first)}

{tables.markdown(header, body)}"""


def _vectors(records: Records) -> str:
    runs = {name: records.of(one) for name, one in plan.VECTORS.items()}
    random, glove = (spread.values(own, "test", "accuracy") for own in runs.values())
    finding = ""
    if random and glove:
        finding = {
            1: "Every GloVe seed is above every random one, so here the start does matter.",
            0: "The seeds of the two overlap, which agrees with the report.",
            -1: "Every GloVe seed is below every random one, so here the start does matter.",
        }[spread.order(glove, random)]
    return f"""### Pretrained embeddings

The report started its embeddings from word2vec, and saw no change. We test that with GloVe (6B,
50 wide), not word2vec, on `optimal` with embeddings of 50.
{finding}

{rows.table(["Start"], ([name, *rows.cells(own)] for name, own in runs.items()))}"""
