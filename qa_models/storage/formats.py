"""Brings the `config.json` of an earlier format up to date, in memory."""

from typing import Any

VERSION = 3

_FORMAT_1_ASSETS = {"babi": ["vocabulary.json"], "squad": ["vectors.json"]}


def upgrade(record: Any, metrics: dict[str, Any]) -> Any:
    """Returns the record as the newest format has it. What is no earlier record stays as it is.

    Args:
        record: What `config.json` holds.
        metrics: What `metrics.json` holds, which is nothing for an unfinished run.
    """
    match record:
        case {"format_version": 1, "dataset": str(dataset), "config": dict(config)}:
            if dataset == "babi":
                config = {"capped": True} | config
            if dataset == "squad":
                config = {"no_answer": bool(config.get("distractors"))} | config
            record = record | {
                "format_version": 2,
                "config": config,
                "source": metrics.get("source", "files"),
                "network": None,
                "files": dict.fromkeys(["model.keras", *_FORMAT_1_ASSETS.get(dataset, [])]),
            }
    match record:
        case {"format_version": 2, "config": dict(config)}:
            kept = {name: value for name, value in config.items() if name != "always_reread"}
            return record | {"format_version": 3, "config": kept}
    return record
