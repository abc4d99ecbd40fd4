"""Declares flags, and describes them for `--help`."""

import contextlib
import dataclasses
import math
import textwrap
from collections.abc import Sequence
from typing import Any

from absl import flags

import qa_models
from qa_models.answerer import Answerer, MinScore, check_min_score
from qa_models.errors import InputError
from qa_models.loading import RUNTIMES


@dataclasses.dataclass
class _Number(flags.ArgumentParser):
    kind: type
    low: float
    high: float
    optional: bool

    def parse(self, argument: Any) -> Any:
        if self.optional and str(argument).lower() == "none":
            return None
        try:
            number = self.kind(argument)
        except ValueError:
            noun = "whole number" if self.kind is int else "number, such as 0.5"
            raise ValueError(f"it must be a {noun}.") from None
        if number < self.low or number > self.high:
            most = f" and at most {self.high}" * (self.high < math.inf)
            raise ValueError(f"it must be at least {self.low}{most}.")
        return number


class _Text(flags.ArgumentParser):
    """Marks the flags that take any text, such as a path, for `check_texts`."""


class _MinScore(flags.ArgumentParser):
    def parse(self, argument: Any) -> MinScore:
        with contextlib.suppress(ValueError):
            argument = float(argument)
        return check_min_score(argument)


def add(
    values: flags.FlagValues,
    name: str,
    kind: type,
    default: Any,
    help: str,
    *,
    choices: Sequence[str] | None = None,
    low: float = -math.inf,
    high: float = math.inf,
    optional: bool = False,
) -> None:
    """Declares `--name`, whose value is a `kind`: bool, int, float or str.

    An `optional` number may also be `none`.
    """
    if kind is bool:
        flags.DEFINE_boolean(name, default, help, flag_values=values)
        return
    parser: flags.ArgumentParser[Any]
    if choices:
        parser, help = flags.EnumParser(choices), f"{help} One of: {', '.join(choices)}."
    else:
        parser = _Text() if kind is str else _Number(kind, low, high, optional)
    flags.DEFINE(parser, name, default, help, flag_values=values)


def check_texts(values: flags.FlagValues) -> None:
    """Refuses a path or text that is empty, as from an unset variable, or that is given twice."""
    for name in values:
        flag = values[name]
        if isinstance(flag.parser, _Text) and flag.present > 1:
            raise InputError(f"--{name} is given more than once, but takes one value.")
        if isinstance(flag.parser, _Text) and flag.present and flag.value == "":
            raise InputError(f"--{name} is empty. Give it a value, or leave it out.")


def required(values: flags.FlagValues, name: str) -> str:
    """Returns the value of a flag that the command cannot do without."""
    if not values[name].value:
        raise InputError(f"--{name} is needed. {values[name].help}")
    return getattr(values, name)


def add_model(values: flags.FlagValues) -> None:
    """Declares the flags that `load_model` reads."""
    help = "A run folder, an ONNX export, careful, stories, or shipped: the default, small reader."
    add(values, "model", str, None, help)
    help = "What runs the network. auto is ONNX Runtime for a reader. A GPU answers with keras."
    add(values, "runtime", str, "auto", help, choices=RUNTIMES)
    add(values, "vectors", str, None, "A folder with the shipped reader's word vectors.")


def add_min_score(values: flags.FlagValues) -> None:
    """Declares `--min_score`, whose value is "auto", "strict" or a float."""
    help = (
        "Give no answer that scores below this number, from 0 to 1. auto abstains only where the "
        "model is nearly sure that there is no answer, and strict abstains more."
    )
    flags.DEFINE(_MinScore(), "min_score", "auto", help, flag_values=values)


def load_model(values: flags.FlagValues) -> Answerer:
    """Returns the model that the flags name."""
    return qa_models.load(values.model, vectors=values.vectors, runtime=values.runtime)


def describe(values: flags.FlagValues, names: Sequence[str] | None = None) -> str:
    """Returns the default and the help of these flags, or else of all in their order."""
    lines = []
    for name in values if names is None else names:
        flag = values[name]
        if flag.boolean:
            lines.append(f"  --{name}, --no{name} (on)" if flag.default else f"  --{name}")
        else:
            lines.append(f"  --{name}={'...' if flag.default is None else flag.default}")
        lines += textwrap.wrap(flag.help, 88, initial_indent=" " * 6, subsequent_indent=" " * 6)
    return "\n".join(lines)
