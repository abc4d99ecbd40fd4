"""Finds the command, parses its flags, and turns a user's mistake into one message."""

import contextlib
import difflib
import importlib
import io
import logging
import os
import sys
from collections.abc import Iterable, Iterator, Sequence

from absl.flags import Error, FlagValues, UnrecognizedFlagError

import qa_models
from qa_models import backend
from qa_models.cli import flags, output, quiet
from qa_models.errors import InputError

# A command's module is imported only when it runs, so none waits for another's libraries.
COMMANDS = {
    "train-babi": "Train a model on bAbI stories.",
    "train-squad": "Train a reader on SQuAD, or on your own questions.",
    "ask": "Ask about one passage or story, or a folder of documents.",
    "predict": "Answer every question in a file.",
    "evaluate": "Score a model on a file of questions and answers.",
    "score": "Score a file of predictions, as SQuAD's official scorer does.",
    "serve": "Answer over HTTP, and serve a page to ask through.",
    "export": "Write a reader as an ONNX graph or a SavedModel.",
}
_HELP = {"-h", "-help", "--help"}


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command that `arguments` or the command line names, and returns its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal can show an emoji.
    backend.around_import = quiet.native_output_hidden
    with _logs_on_stderr() as log:
        try:
            _run(sys.argv[1:] if arguments is None else arguments)
            sys.stdout.flush()
        except BrokenPipeError:  # As after `| head`. Python flushes once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        except (InputError, OSError) as error:
            log.error("%s", error)
            return 1
        except KeyboardInterrupt:
            return 130
    return 0


def _run(arguments: Sequence[str]) -> None:
    name, *rest = arguments or ["--help"]
    if name in _HELP or name == "help":
        print("Usage: qa-models COMMAND [--flag=value ...]\n")
        for name, summary in COMMANDS.items():
            print(f"  {name:<13}{summary}")
        print("\n`qa-models COMMAND --help` lists a command's flags.")
        print("`qa-models --version` names the release.")
        return
    if name == "--version":
        print(f"qa-models {qa_models.__version__}")
        return
    if name not in COMMANDS:
        hint = _suggest(name, COMMANDS) or f"The commands are {', '.join(COMMANDS)}."
        raise InputError(f"There is no command {name!r}. {hint}")

    command = importlib.import_module(f"qa_models.cli.{name.replace('-', '_')}")
    values = FlagValues()
    command.define(values)
    if _HELP.intersection(rest):
        with contextlib.suppress(InputError):  # Help is most wanted after a mistake.
            _parse(values, name, [argument for argument in rest if argument not in _HELP])
        values.mark_as_parsed()
        print(f"Usage: qa-models {name} [--flag=value ...]\n\n{COMMANDS[name]}\n")
        print(getattr(command, "describe", flags.describe)(values))
        return
    _parse(values, name, rest)
    command.run(values)


def _parse(values: FlagValues, command: str, arguments: Sequence[str]) -> None:
    try:
        _, *stray = values([command, *arguments])
    except UnrecognizedFlagError as error:
        flag = f"--{error.flagname}"
        hint = _suggest(flag, (f"--{name}" for name in values))
        raise InputError(
            f"{command} has no flag {flag}. {hint or f'See `qa-models {command} --help`.'}"
        ) from None
    except (Error, ValueError) as error:
        raise InputError(str(error)) from None
    if stray:
        raise InputError(
            f"{stray[0]!r} belongs to no flag. Write --flag=value, with quotes around any spaces."
        )
    flags.check_texts(values)


def _suggest(typed: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(typed, list(known), n=1, cutoff=0.7)
    return f"Did you mean {close[0]}?" if close else ""


class _Handler(logging.Handler):
    """Writes to standard error, above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm  # Slow to import, and one question logs nothing.

        level = f"{record.levelname.capitalize()}: " if record.levelno > logging.INFO else ""
        tqdm.write(level + output.printable(self.format(record)), file=sys.stderr)


@contextlib.contextmanager
def _logs_on_stderr() -> Iterator[logging.Logger]:
    log, handler = logging.getLogger("qa_models"), _Handler()
    level, propagate = log.level, log.propagate
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False  # Libraries add handlers to the root logger, which would repeat ours.
    try:
        yield log
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagate
