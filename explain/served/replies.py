"""`Replies`, which keeps a server busy, counts the requests, and never sends one twice."""

import hashlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from explain import arguments
from explain.served.endpoint import TOP_LOGPROBS, Endpoint, Reply, ServerError

FIRST_TOKEN = {"temperature": 0, "max_tokens": 1, "logprobs": True, "top_logprobs": TOP_LOGPROBS}
FEW_WORDS = {"temperature": 0, "max_tokens": 16}
CHECK = [{"role": "user", "content": "Say hello."}]
#: A wrong address should be reported in a second or two.
CHECK_RETRIES = 2


class RequestLimitError(ServerError):
    """`max_requests` were sent."""


class KeptReply(Reply, frozen=True):
    """One line of the cache: a reply, with its day and a hash of its request."""

    request: str
    date: str


class Replies:
    """The replies of one served model. `cache` is a file that keeps them between runs."""

    def __init__(
        self,
        endpoint: str,
        name: str,
        *,
        concurrency: int = 8,
        max_requests: int | None = None,
        cache: str | PathLike[str] | None = None,
    ) -> None:
        if not (isinstance(name, str) and name):
            raise ValueError("with an `endpoint`, the model is its name on that server")
        self.concurrency = arguments.whole("concurrency", concurrency, 1, 256)
        if max_requests is not None:
            arguments.whole("max_requests", max_requests, 1)
        self.name, self._most, self.sent = name, max_requests, 0
        self._endpoint = Endpoint(endpoint, name)
        self._cache = None if cache is None else Path(cache)
        self._kept = self._read_cache()
        self._pool = ThreadPoolExecutor(self.concurrency)
        self._lock = threading.Lock()
        self._sending: dict[str, threading.Lock] = {}

    @cached_property
    def check(self) -> Reply:
        """The reply to one ordinary completion, which shows the model's name and what it gives."""
        endpoint = Endpoint(self._endpoint.address, self.name, retries=CHECK_RETRIES)
        self._count()
        try:
            return endpoint.complete(CHECK, **FIRST_TOKEN)
        except ServerError as error:
            # Some servers refuse log-probabilities, where others leave them out.
            if error.status not in (400, 403, 422):
                raise
        self._count()
        return endpoint.complete(CHECK, **FEW_WORDS)

    @property
    def reported_name(self) -> str:
        return self.check.model or self.name

    def to(self, prompts: list[str], sampling: dict[str, Any]) -> list[KeptReply]:
        """Return the reply to each of `prompts`, asking for those that are not yet known."""
        # In this order, each prompt shares the longest start with those just before it, which the
        # server's prefix cache still holds.
        distinct = sorted(set(prompts))
        found = self._pool.map(partial(self._reply, self.reported_name, sampling), distinct)
        return list(map(dict(zip(distinct, found, strict=True)).__getitem__, prompts))

    def close(self) -> None:
        """Send nothing more, but wait for the replies that are being paid for, and keep them."""
        self._pool.shutdown(cancel_futures=True)

    def _reply(self, reported: str, sampling: dict[str, Any], prompt: str) -> KeptReply:
        asked = json.dumps([self.name, reported, prompt, sampling], sort_keys=True)
        request = hashlib.sha256(asked.encode()).hexdigest()[:32]
        # Two texts can need one request at the same moment, such as that for the empty text.
        with self._sending.setdefault(request, threading.Lock()):
            if request not in self._kept:
                self._count()
                reply = self._endpoint.complete([{"role": "user", "content": prompt}], **sampling)
                if reply.model and reply.model != reported:
                    raise ServerError(
                        f"the server at {self._endpoint.address} now answers as {reply.model!r}, "
                        f"but this run began with {reported!r}. Serve that model again."
                    )
                self._keep(KeptReply(request=request, date=today(), **dict(reply)))
        return self._kept[request]

    def _count(self) -> None:
        with self._lock:
            if self.sent == self._most:
                raise RequestLimitError(
                    f"{self.name} has been sent max_requests = {self._most:,} requests. "
                    + (
                        "Their replies are kept: run it again for as many more, or raise that."
                        if self._cache
                        else "Raise that, and give a `cache` to keep the replies between runs."
                    )
                )
            self.sent += 1

    def _keep(self, reply: KeptReply) -> None:
        self._kept[reply.request] = reply
        if self._cache:
            with self._lock, self._cache.open("ab") as file:
                file.write(reply.model_dump_json().encode() + b"\n")

    def _read_cache(self) -> dict[str, KeptReply]:
        kept: dict[str, KeptReply] = {}
        if self._cache is None:
            return kept
        try:
            self._cache.parent.mkdir(parents=True, exist_ok=True)
            with self._cache.open("a+b") as file:
                file.seek(0)
                line = b"\n"
                for line in file:
                    # A line that a kill cut short is asked for again.
                    with suppress(ValidationError):
                        reply = KeptReply.model_validate_json(line)
                        kept[reply.request] = reply
                if not line.endswith(b"\n"):
                    file.write(b"\n")
        except OSError as error:
            raise ValueError(f"{self._cache}: cannot be written ({error.strerror})") from None
        return kept


def today() -> str:
    return datetime.now(UTC).date().isoformat()
