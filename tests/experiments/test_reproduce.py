import dataclasses
import os
import re

import pytest
from absl import flags

from experiments.reproduce import __main__ as reproduce
from experiments.reproduce import page, plan, spread
from experiments.reproduce.measure import RECORD
from experiments.reproduce.records import Records, save
from experiments.reproduce.sweep import Sweep
from qa_models import babi, squad
from qa_models.cli import config_flags
from qa_models.errors import InputError


@pytest.mark.slow
def test_a_toy_runs_every_part_and_then_skips_what_is_finished(tmp_path, capsys):
    arguments = ["--toy", f"--run_dir={tmp_path}"]
    reproduce.main(arguments)
    assert re.match(r"(\d+) of \1 runs to train, .* about \d+ h \d+ min", capsys.readouterr().err)
    text = (tmp_path / "docs" / page.NAME).read_text(encoding="utf-8")
    assert "not benchmark scores" in text
    assert spread.NOT_RUN not in text.lower()
    pictures = re.findall(r"\]\((\S+\.png)\)", text)
    assert len(pictures) == 9
    assert all((tmp_path / "docs" / path).exists() for path in pictures)

    (tmp_path / reproduce.RESULTS).unlink()
    reproduce.main([*arguments, "--parts=Table4"])
    assert capsys.readouterr().err.startswith("0 of 1 runs")
    kept = {record["setting"] for record in Records(tmp_path / reproduce.RESULTS).all()}
    assert kept == {setting.name for setting in plan.PARTS["table4"]}


def test_a_dry_run_prints_a_table_s_commands_and_trains_nothing(tmp_path, capsys):
    reproduce.main(["--parts=table1", "--dry_run", f"--run_dir={tmp_path}"])
    commands = capsys.readouterr().out.splitlines()
    assert len(set(commands)) == 3 * (25 - 7)  # The eight starred rows are one setting.
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--parts=table9", "takes all, table1"),
        ("table1", "Try --parts=table1"),
    ],
)
def test_a_mistake_is_named_before_any_training(argument, message, tmp_path):
    with pytest.raises(InputError, match=message):
        reproduce.main([argument, f"--run_dir={tmp_path}"])
    assert list(tmp_path.iterdir()) == []


def test_without_the_glove_file_its_runs_are_left_out_with_a_warning(tmp_path, capsys):
    reproduce.main(["--parts=vectors", "--dry_run", f"--run_dir={tmp_path}"])
    commands, said = capsys.readouterr()
    assert "glove.6B.50d.txt is missing" in said
    assert (commands.count("train-babi"), commands.count("--vectors")) == (3, 0)


def test_a_record_counts_only_if_it_has_the_plan_s_flags_and_all_that_the_page_needs(tmp_path):
    (run,) = plan.MATCH_LSTM.runs

    def unfinished(**record):
        save(tmp_path / run.name / RECORD, record)
        return Sweep([run.setting], tmp_path, workers=1, toy=False).unfinished

    assert unfinished(command=run.command, curves={}) == []
    assert unfinished(command=run.command) == [run]
    with pytest.raises(InputError, match="match-lstm-seed-0 was trained with other flags"):
        unfinished(command=run.command + " --dropout=0.4", curves={})


def test_a_run_s_command_gives_the_config_that_it_is_trained_with():
    for run in (one.runs[-1] for one in plan.SETTINGS.values() if not one.reading):
        _, command, *arguments = map(os.path.expandvars, run.command.split())
        package, values = {"train-babi": babi, "train-squad": squad}[command], flags.FlagValues()
        config_flags.define(values, package.PRESETS, package.DEFAULT_PRESET)
        values([command, *arguments])
        typed = config_flags.resolve(values, package.PRESETS)
        assert dataclasses.replace(typed, source="official") == run.config()


def test_no_two_settings_share_a_name():
    for setting in (one for part in plan.PARTS.values() for one in part):
        assert plan.SETTINGS[setting.name] == setting
