import pytest

from hits import retry
from hits.sandbox import Sandbox
from tests.hits.stage import Stage


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(retry, "PAUSES", (0,) * len(retry.PAUSES))


@pytest.fixture
def sandbox():
    with Sandbox() as running:
        yield running


@pytest.fixture
def mturk(sandbox):
    return Stage(sandbox, "mturk")


@pytest.fixture
def prolific(sandbox):
    return Stage(sandbox, "prolific")


@pytest.fixture(params=["mturk", "prolific"])
def stage(request, sandbox):
    return Stage(sandbox, request.param)
