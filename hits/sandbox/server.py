"""The loopback server: routing, the request log and injected faults."""

import json
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qs, parse_qsl, urlsplit

from hits.sandbox.mturk import site as mturk_site
from hits.sandbox.mturk.api import MTurkApi
from hits.sandbox.mturk.market import Market
from hits.sandbox.prolific import site as prolific_site
from hits.sandbox.prolific.api import ProlificApi
from hits.sandbox.prolific.panel import Panel
from hits.sandbox.wire import Rejection, Reply, Request, page
from hits.sandbox.world import Payment, World

MAX_BODY = 1_000_000


@dataclass(frozen=True)
class Fault:
    """What `Sandbox.on_request` may return to spoil one API call.

    `status` answers with that HTTP error, and `drop` hangs up. Either keeps the call from taking
    effect, unless `applied`. `after` runs once the effect is decided, before any reply.
    """

    status: int | None = None
    drop: bool = False
    applied: bool = False
    after: Callable[[], object] | None = None


class Sandbox:
    """Stand-ins for MTurk and Prolific on a loopback `port`, serving inside a `with` block.

    Port 0 takes any free one. Give `url` to `MTurk`, and `prolific_url` to `Prolific`.
    """

    def __init__(self, port: int = 0) -> None:
        #: Called before each API request takes effect, on the server's thread.
        self.on_request: Callable[[Request], Fault | None] | None = None
        #: Every API request, in order. Visits to the workers' sites are left out.
        self.requests: list[Request] = []
        try:
            self._server = _Server(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as error:
            raise ValueError(f"Cannot listen on port {port} ({error}): choose another.") from error
        self._server.sandbox = self
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        self.prolific_url = f"{self.url}/api/v1/"
        self._lock = threading.Lock()
        self._world = World()
        self._market, self._panel = Market(self._world, self.url), Panel(self._world)
        self._mturk = MTurkApi(self._market)
        self._prolific = ProlificApi(self._panel, self.url)

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    @property
    def payments(self) -> list[Payment]:
        """Every payment that either stand-in has made, in order."""
        with self._lock:
            return list(self._world.payments)

    @property
    def balance(self) -> int:
        """Cents not yet paid out. The APIs report it less what open postings have reserved."""
        return self._world.balance

    @balance.setter
    def balance(self, cents: int) -> None:
        self._world.balance = cents

    @property
    def currency(self) -> str:
        """The Prolific workspace's currency."""
        return self._world.currency

    @currency.setter
    def currency(self, code: str) -> None:
        self._world.currency = code

    @property
    def bonus_delay(self) -> float:
        """Seconds until Prolific's API shows a bonus that it has paid."""
        return self._world.bonus_delay

    @bonus_delay.setter
    def bonus_delay(self, seconds: float) -> None:
        self._world.bonus_delay = seconds

    @property
    def approval_delay(self) -> float:
        """Seconds for which Prolific shows an approved submission as PROCESSING."""
        return self._world.approval_delay

    @approval_delay.setter
    def approval_delay(self, seconds: float) -> None:
        self._world.approval_delay = seconds

    def set_fees(self, percent: float, vat_percent: float = 0) -> None:
        """Set Prolific's fee to `percent` of each payment, with `vat_percent` VAT on the fee."""
        self._world.fee_percent = Decimal(str(percent))
        self._world.vat_percent = Decimal(str(vat_percent))

    def advance(self, seconds: float) -> None:
        """Move the clock on by `seconds`: work times out, postings expire, old work is approved."""
        with self._lock:
            self._world.seconds_ahead += seconds
            self._world.catch_up()

    def time_out(self, submission_id: str) -> None:
        """End the unfinished work `submission_id` as if its time had run out."""
        with self._lock:
            if not (self._market.time_out(submission_id) or self._panel.time_out(submission_id)):
                raise ValueError(f"Nobody is working on {submission_id!r}.")

    def _answer(self, request: Request, content: bytes) -> Reply | None:
        if request.path.startswith("/api/"):
            return self._call(self._prolific, request, content)
        if (request.method, request.path) == ("POST", "/"):
            return self._call(self._mturk, request, content)
        request.body = parse_qs(content.decode(errors="replace"), keep_blank_values=True)
        with self._lock:
            self._world.catch_up()
            try:
                return self._visit(request)
            except Rejection as no:
                return page(request, "notice", no.status, heading="Not possible", message=str(no))

    def _visit(self, request: Request) -> Reply:
        route = request.method, request.path
        if route in mturk_site.ROUTES:
            return mturk_site.ROUTES[route](self._market, request)
        if route in prolific_site.ROUTES:
            return prolific_site.ROUTES[route](self._panel, request)
        if route != ("GET", "/"):
            raise Rejection("There is no such page.", status=404)
        return page(
            request,
            "index",
            url=self.url,
            prolific_url=self.prolific_url,
            hits=len(self._market.hits),
            studies=len(self._panel.studies),
            balance=self.balance,
            payments=len(self._world.payments),
        )

    def _call(self, api: MTurkApi | ProlificApi, request: Request, content: bytes) -> Reply | None:
        request.service, request.operation = api.name, api.operation(request)
        self.requests.append(request)
        try:
            request.body = json.loads(content) if content else None
        except (ValueError, RecursionError):
            return api.failure(400)
        fault = (self.on_request(request) if self.on_request else None) or Fault()
        reply = None
        if fault.applied or not (fault.status or fault.drop):
            with self._lock:
                self._world.catch_up()
                reply = api.answer(request)
            request.status, request.reply = reply.status, json.loads(reply.content)
        if fault.after:
            fault.after()
        if fault.drop:
            return None
        return api.failure(fault.status) if fault.status else reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 512
    sandbox: Sandbox

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A client that is killed mid-call is one of the things that this server is for.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 30
    disable_nagle_algorithm = True

    def _serve(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > MAX_BODY:
            self.send_error(413, f"Give a Content-Length of at most {MAX_BODY}")
            return
        content = self.rfile.read(int(length))
        if len(content) < int(length):
            return
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), headers)
        if reply := self.server.sandbox._answer(request, content):
            self.send_response(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(reply.content)))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(reply.content)

    do_GET = do_POST = do_PATCH = _serve

    def date_time_string(self, timestamp: float | None = None) -> str:
        return formatdate(self.server.sandbox._world.now(), usegmt=True)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal quiet: `Sandbox.requests` is the log."""
