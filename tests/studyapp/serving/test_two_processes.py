"""On SQLite, `serve` forks. Neither process may be left serving alone by mistake."""

import signal
import socket
import subprocess

import psutil
import pytest
from django.core.management import CommandError

from studyapp.errors import StudyError
from studyapp.serving import server as serving
from studyapp.serving.forking import CAN_FORK
from studyapp.storage.database import is_being_served

pytestmark = pytest.mark.skipif(not CAN_FORK, reason="only Linux serves SQLite by two processes")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_the_second_process_ends_with_the_first(new_lab, how):
    lab = new_lab().publish().serve("--workers", 2)
    server, lab.server = lab.server, None
    assert len(psutil.Process(server.pid).children()) == 1
    server.send_signal(how)
    # Its output ends only once both processes have.
    server.communicate(timeout=30)
    assert not is_being_served()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", lab.port))


def test_the_first_process_goes_on_without_the_second(new_lab):
    lab = new_lab().publish().serve("--workers", 2)
    (second,) = psutil.Process(lab.server.pid).children()
    second.kill()
    lab.complete("p1")
    assert len(lab.exported()) == 1
    assert is_being_served()


def test_a_port_in_use_and_a_slip_in_workers_are_named(new_lab):
    lab = new_lab().publish()
    with socket.create_server(("127.0.0.1", lab.port)):
        refused = lab.start("serve", "--port", lab.port, stderr=subprocess.PIPE)
        assert "Address already in use). Try --port." in refused.communicate()[1]
    with pytest.raises(CommandError, match="--workers takes a number from 1 to 64"):
        lab.run("serve", "--workers", "200")


def test_a_slip_in_the_host_is_named():
    with pytest.raises(StudyError, match=r"--host takes .* not `127.0.0.1:8000`"):
        serving.listening("127.0.0.1:8000", 8000)


def test_no_workers_still_means_the_default(new_lab, monkeypatch):
    started = []
    monkeypatch.setattr(serving, "usable_cores", lambda: 8)
    monkeypatch.setattr(serving, "run_waitress", lambda *given: started.append(given[2]))
    new_lab().run("serve", "--workers", "0")
    assert started == [2]
