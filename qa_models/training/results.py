"""The end of a run: the saved model, its scores and its last summaries."""

from collections.abc import Mapping
from typing import Any

from qa_models.storage import runs
from qa_models.training.checkpoints import Checkpoint
from qa_models.training.folder import RunFolder
from qa_models.training.job import Evaluation
from qa_models.training.learner import Learner
from qa_models.training.summaries import Summaries


def save_model(learner: Learner, checkpoint: Checkpoint, folder: RunFolder) -> None:
    """Writes the chosen network, last, so that a folder which has it can answer questions."""
    learner.task.network.set_weights(checkpoint.chosen)
    folder.write(learner.task.save_assets)
    folder.write(lambda staging: learner.network_to_save().save(staging / runs.MODEL))


def final_scores(
    learner: Learner,
    checkpoint: Checkpoint,
    known: Mapping[str, Evaluation],
    summaries: Summaries,
) -> dict[str, Any]:
    """Returns the scores for `metrics.json`, and leaves the chosen weights in the network.

    Args:
        learner: The run's learner.
        checkpoint: The end of its training.
        known: Evaluations of the chosen weights that need not be made again.
        summaries: Gets the scores, samples, pictures and word vectors.
    """
    task, step = learner.task, checkpoint.progress.step
    first = {}
    if checkpoint.progress.chosen_attempt != 0:
        task.network.set_weights(checkpoint.first)
        first = {split: task.evaluate(split) for split in task.final_splits}
    task.network.set_weights(checkpoint.chosen)
    chosen = {split: known.get(split) or task.evaluate(split) for split in task.final_splits}

    for split, evaluation in chosen.items():
        summaries.scalars(f"final/{split}", evaluation.scores, step)
        summaries.examples(split, evaluation, step)
    if task.embeddings:
        summaries.embeddings(*task.embeddings())

    scores: dict[str, Any] = {
        "scores": {split: _plain(result.scores) for split, result in chosen.items()},
        "first_seed_scores": {
            split: _plain(result.scores) for split, result in (first or chosen).items()
        },
    }
    if by_task := {
        split: {name: _plain(part) for name, part in result.parts.items()}
        for split, result in chosen.items()
        if result.parts
    }:
        scores["scores_by_task"] = by_task
    return scores


def _plain(scores: Mapping[str, float]) -> dict[str, float]:
    return {name: float(score) for name, score in scores.items()}
