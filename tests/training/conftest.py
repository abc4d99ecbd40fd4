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
