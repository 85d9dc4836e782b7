"""Running the pages: with waitress on SQLite, and with gunicorn on PostgreSQL."""

import errno
import gc
import logging
import select
import socket
import threading
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connections
from waitress.adjustments import Adjustments
from waitress.server import BaseWSGIServer, create_server
from whitenoise import WhiteNoise

from studyapp.errors import StudyError
from studyapp.serving.forking import CAN_FORK, in_a_copy_of_this_process, usable_cores
from studyapp.serving.waitress_parts import PatientChannel, TwoQueues
from studyapp.sittings.platform_gate import CALLS_AT_ONCE

#: Checking arrivals waits on the platform, which leaves half for every other page.
THREADS = 2 * CALLS_AT_ONCE
#: Chosen with `THREADS` to stay well within PostgreSQL's default of 100 connections.
DEFAULT_WORKERS = 3
#: It has one writer at a time, so more would mostly wait for each other.
WORKERS_ON_SQLITE = 2
#: On SQLite, so that a port's number after --workers does not fill the memory.
MOST_WORKERS = 64
#: Longer than Caddy keeps an idle connection, or it may send an answer down one that is closing.
IDLE_SECONDS = 130
#: Windows has no `poll`, and its `select` fails on more than 512 sockets.
CONNECTIONS = 900 if hasattr(select, "poll") else 500


def application() -> Any:
    static, prefix = settings.PACKAGE / "static", f"{settings.URL_PATH}/static/"
    return WhiteNoise(get_wsgi_application(), root=static, prefix=prefix)


def serve(host: str, port: int, workers: int | None, ready: Callable[[], None]) -> None:
    postgresql = connections["default"].vendor == "postgresql"
    if workers and (workers < 0 or (workers > MOST_WORKERS and not postgresql)):
        raise StudyError(f"--workers takes a number from 1 to {MOST_WORKERS}.")
    if workers and workers > 1 and not (postgresql or CAN_FORK):
        raise StudyError("--workers needs Linux or PostgreSQL. Leave it out.")
    if not 0 < port < 65536:
        raise StudyError("--port takes a number from 1 to 65535.")
    # A client's warnings quote the platform, whose words can name a person.
    logging.getLogger("hits").setLevel(logging.ERROR)
    # A connection must not be shared with forked workers.
    connections.close_all()
    if postgresql:
        run_gunicorn(host, port, workers or DEFAULT_WORKERS, ready)
    else:
        run_waitress(host, port, workers or min(usable_cores(), WORKERS_ON_SQLITE), ready)


def run_waitress(host: str, port: int, workers: int, ready: Callable[[], None]) -> None:
    sockets, pages = listening(host, port), application()
    import_module(settings.ROOT_URLCONF)
    # What is loaded by now is never freed, and searching it for garbage would stall a page.
    gc.freeze()
    for _ in range(workers - 1):
        in_a_copy_of_this_process(lambda: waitress_server(pages, sockets).run())
    server = waitress_server(pages, sockets)
    ready()
    server.run()


def serve_in_background() -> str:
    """Serve on a free loopback port for as long as this process lives, and return the address."""
    server = waitress_server(application(), listening("127.0.0.1", 0))
    threading.Thread(target=server.run, daemon=True).start()
    return f"http://127.0.0.1:{server.effective_port}"


def listening(host: str, port: int) -> list[socket.socket]:
    """Listen at each address that `host` stands for, as waitress reads the name."""
    try:
        addresses: Any = Adjustments(host=host, port=port).listen
        return [socket.create_server(address, family=family) for family, *_, address in addresses]
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        flag = "--port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "--host"
        raise StudyError(f"Cannot listen on {host}:{port} ({reason}). Try {flag}.") from error
    except ValueError as error:
        raise StudyError(
            f"--host takes a name or address of this machine, such as 127.0.0.1, not `{host}`."
        ) from error


def waitress_server(pages: Any, sockets: list[socket.socket]) -> Any:
    BaseWSGIServer.channel_class = PatientChannel
    return create_server(
        pages,
        sockets=sockets,
        _dispatcher=TwoQueues(THREADS),
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        channel_timeout=IDLE_SECONDS,
        max_request_body_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
        max_request_header_size=32 * 1024,
        # Django reads the proxy's headers itself, and only when `url` is https.
        clear_untrusted_proxy_headers=False,
        ident="",
    )


def run_gunicorn(host: str, port: int, workers: int, ready: Callable[[], None]) -> None:
    if not find_spec("gunicorn"):
        raise StudyError("Serving from PostgreSQL needs gunicorn: pip install gunicorn")
    from gunicorn.app.base import BaseApplication

    options = {
        "bind": f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
        "workers": workers,
        "threads": THREADS,
        "keepalive": IDLE_SECONDS,
        "graceful_timeout": 5,
        "preload_app": True,
        "control_socket_disable": True,
        "loglevel": "warning",
        "when_ready": lambda server: ready(),
    }

    class Gunicorn(BaseApplication):
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            return application()

    Gunicorn().run()
