import dataclasses
import io

import pytest

import qa_models
from qa_models.cli.main import main
from tests.fakes import FakeReader


@dataclasses.dataclass
class Result:
    status: int
    out: str
    err: str

    def assert_refused(self, *causes):
        """Checks for one message that names every cause, and for no result."""
        assert (self.status, self.out) == (1, "")
        (message,) = self.err.splitlines()
        assert message.startswith("Error: ")
        assert all(cause in message for cause in causes), message


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, from an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin), encoding="utf-8"))
        capsys.readouterr()
        return Result(main(arguments), *capsys.readouterr())

    return run


@pytest.fixture
def loads(monkeypatch):
    """Puts `FakeReader` in the place of any model. Lists the arguments of each load."""
    calls = []

    def load(path, *, vectors, runtime):
        calls.append((path, vectors))
        return FakeReader()

    monkeypatch.setattr(qa_models, "load", load)
    return calls
