"""Running the pages: waitress on SQLite, and gunicorn's processes on PostgreSQL."""

import gc
import logging
import select
import threading
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connections
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer, create_server
from whitenoise import WhiteNoise

from studyapp.errors import StudyError
from studyapp.sittings.platform_gate import CALLS_AT_ONCE

#: Checking arrivals waits on the platform, which leaves half for people who are answering.
THREADS = 2 * CALLS_AT_ONCE
#: Chosen with `THREADS` to stay well within PostgreSQL's default of 100 connections.
DEFAULT_WORKERS = 3
#: Longer than Caddy keeps an idle connection, or it may send an answer down one that is closing.
IDLE_SECONDS = 130
#: Windows has no `poll`, and its `select` fails on more than 512 sockets.
CONNECTIONS = 900 if hasattr(select, "poll") else 500


class PatientChannel(HTTPChannel):
    """A connection that waits while a page's thread is sending on it.

    waitress's own asks again and again, and so keeps Python's lock from that very thread.
    """

    def writable(self) -> bool:
        if not self.total_outbufs_len:
            return super().writable()
        with self.outbuf_lock:
            return super().writable()


def application() -> Any:
    static, prefix = settings.PACKAGE / "static", f"{settings.URL_PATH}/static/"
    return WhiteNoise(get_wsgi_application(), root=static, prefix=prefix)


def serve(host: str, port: int, workers: int | None, ready: Callable[[], None]) -> None:
    postgresql = connections["default"].vendor == "postgresql"
    if workers and workers > 1 and not postgresql:
        raise StudyError("--workers needs PostgreSQL: set DATABASE_URL, or leave it out.")
    if not 0 < port < 65536:
        raise StudyError("--port takes a number from 1 to 65535.")
    # A client's warnings quote the platform, whose words can name a person.
    logging.getLogger("hits").setLevel(logging.ERROR)
    # A connection must not be shared with forked workers.
    connections.close_all()
    if postgresql:
        run_gunicorn(host, port, workers or DEFAULT_WORKERS, ready)
    else:
        server = waitress_server(host, port)
        # What is loaded by now is never freed, and searching it for garbage would stall a page.
        gc.freeze()
        ready()
        server.run()


def serve_in_background() -> str:
    """Serve on a free loopback port for as long as this process lives, and return the address."""
    server = waitress_server("127.0.0.1", 0)
    threading.Thread(target=server.run, daemon=True).start()
    return f"http://127.0.0.1:{server.effective_port}"


def waitress_server(host: str, port: int) -> Any:
    BaseWSGIServer.channel_class = PatientChannel
    try:
        return create_server(
            application(),
            host=host,
            port=port,
            threads=THREADS,
            connection_limit=CONNECTIONS,
            asyncore_use_poll=True,
            channel_timeout=IDLE_SECONDS,
            max_request_body_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
            max_request_header_size=32 * 1024,
            # Django reads the proxy's headers itself, and only when `url` is https.
            clear_untrusted_proxy_headers=False,
            ident="",
        )
    except OSError as error:
        raise StudyError(f"Cannot listen on {host}:{port} ({error}). Try --port.") from error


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
