"""One try of one call to Prolific, with its failures sorted by what may have happened."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

from pydantic import ValidationError

from hits import retry
from hits.addresses import is_loopback, is_secure, origin
from hits.platform import OutcomeUnknown, Refused, Unavailable
from hits.prolific.replies import Page, Reply

if TYPE_CHECKING:
    from requests import PreparedRequest, Response

LIVE = "https://api.prolific.com"
R = TypeVar("R", bound=Reply)


class ClientError(Refused):
    """Prolific accepted the token, and refused the request itself."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Api:
    def __init__(self, endpoint_url: str | None) -> None:
        url = endpoint_url or LIVE
        self.origin = origin(url)
        if not is_secure(url):
            raise ValueError(f"endpoint_url must be https://, or your token would be public: {url}")
        self._base = url.rstrip("/").removesuffix("/api/v1") + "/api/v1/"

    def call(
        self,
        reply: type[R],
        method: str,
        path: str,
        body: Any = None,
        *,
        timeout: float = 0,
        **query: Any,
    ) -> R:
        import requests
        from urllib3.exceptions import ConnectTimeoutError

        what = f"{method} {path}"
        # A connection for each call: a stale one would fail like a payment whose reply was lost.
        with requests.Session() as session:
            session.trust_env = not is_loopback(self._base)
            try:
                response = session.request(
                    method,
                    self._base + path,
                    params=query,
                    json=body,
                    auth=self._sign,
                    timeout=(5, timeout or retry.TIMEOUT),
                    allow_redirects=False,
                )
            except requests.RequestException as error:
                # In urllib3 a refused connection and an unknown host are of this class too.
                cause = getattr(error.args[0], "reason", None) if error.args else None
                if isinstance(cause, ConnectTimeoutError):
                    raise Unavailable(f"Nothing answers at {self.origin}.") from error
                fate = "took too long" if isinstance(error, requests.Timeout) else "was lost"
                raise OutcomeUnknown(f"Prolific's reply to {what} {fate}.") from error
        return _parsed(reply, what, _content(what, response))

    def get(self, reply: type[R], path: str, **query: Any) -> R:
        return retry.read(lambda: self.call(reply, "GET", path, **query))

    def get_at_once(self, reply: type[R], path: str) -> R:
        """Do as `get`, but give up sooner, since a participant is waiting."""
        timeout = retry.TIMEOUT / 2
        return retry.read(lambda: self.call(reply, "GET", path, timeout=timeout), hurried=True)

    def rows(self, reply: type[Page[R]], path: str, **query: Any) -> Iterator[R]:
        page = self.get(reply, path, **query)
        yield from page.results
        while following := _next_query(page, query):
            query = following
            try:
                page = self.get(reply, path, **query)
            except ClientError as error:
                if error.status == 404:
                    return
                raise
            yield from page.results

    def _sign(self, request: "PreparedRequest") -> "PreparedRequest":
        token = "stand-in" if is_loopback(self._base) else os.environ.get("PROLIFIC_API_TOKEN", "")
        token = token.strip()
        if not (token and token.isascii() and token.isprintable()):
            raise Refused("Set PROLIFIC_API_TOKEN to an API token from your Prolific account.")
        request.headers["Authorization"] = f"Token {token}"
        return request


def _next_query(page: Page[R], query: dict[str, Any]) -> dict[str, Any] | None:
    if page.links and "next" in page.links.model_fields_set:
        # Only the link's query is used, so that the token never follows it to another host.
        link = page.links.next.href if page.links.next else None
        return query | dict(parse_qsl(urlsplit(link).query)) if link else None
    # The specification promises no links.
    if "page" in query and page.results:
        return query | {"page": int(query["page"]) + 1}
    return None


def _content(what: str, response: "Response") -> Any:
    status = response.status_code
    try:
        content = response.json()
    except (ValueError, RecursionError):
        content = None
    if status == 202:
        return {}
    if 200 <= status < 300:
        return content
    said = f"{_said(content) or response.reason} (HTTP {status})"
    if status == 429:
        raise Unavailable(f"Prolific is throttling {what}: {said}. Try again in a minute.")
    if status == 401:
        raise Refused(f"Prolific does not accept PROLIFIC_API_TOKEN: {said}")
    if 400 <= status < 500 and status != 408:
        raise ClientError(f"Prolific refused {what}: {said}", status)
    raise OutcomeUnknown(f"Prolific failed during {what}: {said}")


def _parsed(reply: type[R], what: str, content: Any) -> R:
    try:
        return reply.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        fault = f"{field}: {first['msg']}" if field else "it is not a JSON object"
        raise OutcomeUnknown(
            f"Prolific's reply to {what} is not as its API documents it ({fault})."
        ) from None


def _said(error: Any) -> str:
    """Put an error into words. It may have a wrapper, and be text, a list or a table."""
    if isinstance(error, list):
        return " ".join(map(_said, error))
    if not isinstance(error, dict):
        return str(error or "")
    for key in ("error", "detail", "title"):
        if error.get(key):
            return _said(error[key])
    return " ".join(f"{field}: {_said(problem)}" for field, problem in error.items())
