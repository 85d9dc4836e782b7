import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from studyapp.errors import StudyError
from studyapp.jobs.explaining import cluster, explain_study
from tests.studyapp.explaining.studies import local_cluster


def test_a_cluster_whose_worker_leaves_gives_the_local_file(new_study):
    local, spread = new_study("a", examples=12), new_study("b", examples=12)
    explain_study(local)
    with local_cluster(processes=False) as machines, ThreadPoolExecutor() as threads:
        job = threads.submit(explain_study, spread, cluster=machines.scheduler_address)
        while not (job.done() or spread.explanations.exists()):
            time.sleep(0.005)
        machines.sync(machines.workers[0].close)
        job.result()
    assert spread.explanations.read_bytes() == local.explanations.read_bytes()


@pytest.mark.full
def test_a_cluster_that_loses_a_worker_gives_the_local_file(new_study):
    keys = {"examples": 30, "methods": ["loo", "lime"], "lime_samples": 300}
    local, spread = new_study("a", **keys), new_study("b", **keys)
    explain_study(local)
    with local_cluster(processes=True) as machines, ThreadPoolExecutor() as threads:
        job = threads.submit(explain_study, spread, cluster=machines.scheduler_address)
        while not (job.done() or spread.explanations.exists()):
            time.sleep(0.005)
        psutil.Process(machines.workers[0].pid).kill()
        assert not job.done()
        job.result()
    assert spread.explanations.read_bytes() == local.explanations.read_bytes()


def test_a_missing_extra_says_what_to_install(new_study, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(StudyError, match=r"pip install .*\[distributed\]"):
        explain_study(new_study(), cluster="127.0.0.1:8786")


def test_an_address_without_a_scheduler_is_named(new_study, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(StudyError, match=f"No Dask scheduler answers at {address}"):
            explain_study(new_study(), cluster=address)
