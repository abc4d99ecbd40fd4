"""The bAbI report's ten conclusions, each as comparisons that the records decide."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from experiments import tables
from experiments.reproduce import plan, published, spread
from experiments.reproduce.measure_babi import RULES
from experiments.reproduce.records import Records
from experiments.reproduce.settings import Setting

HOLDS, FAILS, NOISE = "Holds", "Does not hold", "Within the noise"

_SIGNS = {1: ">", 0: "≈", -1: "<"}


class Side(NamedTuple):
    """A name, and a score for each seed."""

    name: str
    seeds: Sequence[float]


class Conclusion(NamedTuple):
    """A claim, and the pairs whose first side it says is the higher.

    `overlap` is the verdict when the seeds of two sides overlap.
    """

    claim: str
    pairs: Sequence[tuple[Side, Side]]
    overlap: str = NOISE

    @property
    def verdict(self) -> str:
        if not all(side.seeds for pair in self.pairs for side in pair):
            return spread.NOT_RUN
        worst = min(spread.order(first.seeds, second.seeds) for first, second in self.pairs)
        return {1: HOLDS, 0: self.overlap, -1: FAILS}[worst]

    @property
    def evidence(self) -> str:
        return "<br>".join(
            f"{a.name} ({fmean(a.seeds):.1f}) {_SIGNS[spread.order(a.seeds, b.seeds)]} "
            f"{b.name} ({fmean(b.seeds):.1f})"
            for a, b in self.pairs
            if a.seeds and b.seeds
        )


def section(records: Records) -> str:
    rows = [
        [f"{number}. {one.claim}", f"**{one.verdict}**", one.evidence]
        for number, one in enumerate(conclusions(records), 1)
    ]
    return f"""## The bAbI report's conclusions

The figures here are mean test accuracy in percent, since precision and recall reward an empty
answer. `>` and `<` mean that every seed of one side beats every seed of the other, and `≈` means
that the seeds overlap. By chance alone, three seeds would be wholly separate from three others one
time in ten, and from two others one time in five.

A conclusion holds if all its comparisons agree with it, and does not hold if any contradicts it.
Otherwise it is within the noise. The seventh conclusion claims wide gaps, so `≈` contradicts it.
The last two claim that there is no gap, so `≈` agrees with them.

{tables.markdown(["Conclusion", "Here", "Evidence"], rows, names=3)}"""


def conclusions(records: Records) -> list[Conclusion]:
    def side(name: str, setting: Setting) -> Side:
        return Side(name, spread.values(records.of(setting), "test", "accuracy"))

    def gaps(name: str, *settings: Setting | str) -> Side:
        scores = [run["scores"] for setting in settings for run in records.of(setting)]
        return Side(name, [one["train"]["accuracy"] - one["test"]["accuracy"] for one in scores])

    def rows(kind: str, *pairs: tuple[str, str]) -> list[tuple[Side, Side]]:
        def row(value: str, prefix: str = "") -> Side:
            return side(prefix + value.rstrip("*"), plan.TABLE_1[kind, value])

        prefix = "" if kind == "unit" else f"{kind} "
        return [(row(better, prefix), row(worse)) for better, worse in pairs]

    optimal = side("`optimal`", plan.OPTIMAL)
    sizes = rows("embedding", ("40", "10*")) + rows("hidden", ("80", "40*"), ("40*", "20"))
    schedules = rows("learning rate", ("linear*", "0.01"), ("log", "0.01"))
    schedules += rows("momentum", ("linear*", "0"), ("log", "0"))
    decays = rows("weight decay", ("0", "0.001*"), ("0.001*", "0.01"), ("0.01", "0.1"))
    ablations = [(optimal, side(name, setting)) for name, setting in plan.TABLE_4.items()]
    objectives = [
        (side(f"answering task {task}", plan.TABLE_2[task]), side("reversing", plan.TABLE_3[task]))
        for task in plan.TASKS
    ]
    # The test file is a little harder even for a rule, so a gap alone is no sign of overfitting.
    rules = gaps("train less test, for rules that fit nothing", *RULES)
    splits = [(rules, gaps(f"for `{one.preset}`", one)) for one in (plan.BASELINE, plan.OPTIMAL)]
    peer = Side("the end-to-end memory network of 2015", [published.MEMORY_NETWORK])
    return [
        Conclusion("GRU units beat plain ones", rows("unit", ("GRU*", "plain"))),
        Conclusion("Two layers are best", rows("layers", ("2", "1*"), ("2", "4"))),
        Conclusion("Larger embeddings and states are better", sizes),
        Conclusion("Schedules beat a fixed rate and no momentum", schedules),
        Conclusion("Batches of 10 are best", rows("batch", ("10*", "1"), ("10*", "20"))),
        Conclusion("Less weight decay is better", decays),
        Conclusion("Learned embeddings and the per-step context matter greatly", ablations, FAILS),
        Conclusion("Reversing is harder than answering", objectives),
        Conclusion("The model does not overfit", splits, HOLDS),
        Conclusion("Its scores are near the state of the art", [(optimal, peer)], HOLDS),
    ]
