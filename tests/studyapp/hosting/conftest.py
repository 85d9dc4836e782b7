import os
import sys

import pytest

from tests.studyapp.hosting.stand_in import StandInHost


@pytest.fixture
def host(tmp_path, monkeypatch):
    if sys.platform != "linux":
        pytest.skip("the host's scripts are for Linux")
    host = StandInHost(tmp_path / "host")
    monkeypatch.setenv("PATH", f"{host.root / 'laptop'}:{os.environ['PATH']}")
    yield host
    host.close()
