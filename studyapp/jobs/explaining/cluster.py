"""Running tasks in this process, in threads or on a Dask cluster, with their results in order."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

from explain.served.threads import in_threads
from studyapp.errors import StudyError
from studyapp.folder.study import Study

CONNECT_SECONDS = 10
Workers = Callable[[Callable[[Any], Any], list[Any]], Iterator[Any]]


@contextmanager
def workers(study: Study, address: str | None) -> Iterator[Workers]:
    models = study.file.predictors
    if address is None:
        # Threads keep a server busy. A model in this process already uses every core.
        at_once = [model.concurrency if model.endpoint else 1 for model in models.values()]
        yield partial(in_threads, threads=1 if 1 in at_once else max(at_once, default=1))
        return
    if served := [name for name, model in models.items() if model.endpoint]:
        raise StudyError(
            f"{study.toml}: [models.{served[0]}] runs on its server, so --cluster would gain "
            "nothing, and its workers could not share `max_requests`. Raise `concurrency` instead."
        )
    try:
        from distributed import Client
    except ImportError:
        raise StudyError("--cluster needs Dask: pip install 'dask[distributed]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise StudyError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from None
    with client:
        yield partial(_spread, client)


def _spread(client: Any, work: Callable[[Any], Any], tasks: list[Any]) -> Iterator[Any]:
    from distributed import KilledWorker

    try:
        if tasks and not client.nthreads():
            print("Waiting for a worker to join the cluster.", file=sys.stderr)
        # Earlier texts go first, because only an unbroken run of results can be saved.
        futures = [
            client.submit(work, task, pure=False, priority=-position)
            for position, task in enumerate(tasks)
        ]
        for future in futures:
            yield future.result()
    except KilledWorker:
        raise StudyError(
            "One text has killed several workers, which usually means too little memory. "
            "Raise their --memory-limit, and run the same command again to go on."
        ) from None
    except (CancelledError, OSError) as error:
        raise StudyError(
            f"The cluster failed ({error}). Run the same command again to go on."
        ) from None
