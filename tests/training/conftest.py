import dataclasses

import pytest

from tests.training.processes import Process


@pytest.fixture
def start(tmp_path):
    """Starts a `Process`, and kills it if it outlives the test."""
    started = []

    def start(*args, **settings):
        started.append(Process(tmp_path / f"process-{len(started)}.log", *args, **settings))
        return started[-1]

    yield start
    for process in started:
        process.kill()


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A toy run with the default settings, and samples and a picture for TensorBoard. Read only."""
    from tests.training import toy

    def score(network, split):
        row = {
            "Story": "<b>1 | 2</b>\n*3*",
            "Prediction": "![x](y.png)",
            "Right answer": "a_b_ &amp;",
        }
        return dataclasses.replace(
            toy.evaluate(network, split),
            samples=[row],
            explanations=[(toy.explanation(), row)] if split == "test" else [],
        )

    folder = tmp_path_factory.mktemp("finished")
    toy.train(folder, {"score": score}, data_dir="/secret")
    return folder
