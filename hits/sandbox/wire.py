"""Requests and replies, as both stand-ins see them."""

import json
from dataclasses import dataclass, field
from functools import cache
from http.cookies import SimpleCookie
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from jinja2 import Environment


@dataclass
class Request:
    """One request that reached a stand-in, as `Sandbox.requests` lists it.

    `operation` is like "SendBonus" or "POST bulk-bonus-payments/{id}/pay/".
    `status` and `reply` are the service's answer. They stay None if a fault kept it from acting.
    """

    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    service: str = ""
    operation: str = ""
    body: Any = None
    status: int | None = None
    reply: Any = None

    @property
    def is_write(self) -> bool:
        return not self.operation.startswith(("GET ", "Get", "List", "POST study-cost"))

    def cookie(self, name: str) -> str:
        found = SimpleCookie(self.headers.get("cookie", "")).get(name)
        return found.value if found else ""

    def form(self, name: str) -> str:
        return (self.body or {}).get(name, [""])[0]


@dataclass
class Reply:
    status: int
    content: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


class Rejection(Exception):
    """A service says no, and has changed nothing."""

    def __init__(self, message: str, code: str = "", status: int = 400) -> None:
        super().__init__(message)
        self.code, self.status = code, status


def as_json(status: int, content: Any, media_type: str = "application/json") -> Reply:
    return Reply(status, json.dumps(content).encode(), {"Content-Type": media_type})


def page(request: Request, template: str, status: int = 200, **facts: Any) -> Reply:
    """A browser gets the page; a simulated worker asks for the facts that fill it."""
    if request.headers.get("accept") == "application/json":
        return as_json(status, facts)
    html = _templates().get_template(f"{template}.html").render(facts)
    return Reply(status, html.encode(), {"Content-Type": "text/html; charset=utf-8"})


def remembering(reply: Reply, name: str, worker: str, path: str) -> Reply:
    # Cookies ignore ports: the path keeps this one from a study served on the same host.
    reply.headers["Set-Cookie"] = f"{name}={worker}; Path={path}; HttpOnly; SameSite=Lax"
    return reply


def is_allowed_url(url: str) -> bool:
    """The services take only https. The stand-ins also take http on loopback."""
    parts = urlsplit(url)
    is_local = parts.hostname in ("127.0.0.1", "localhost", "::1")
    return bool(parts.hostname) and (
        parts.scheme == "https" or (parts.scheme == "http" and is_local)
    )


def decimal(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader

    environment = Environment(loader=PackageLoader("hits.sandbox"), autoescape=True)
    environment.filters["decimal"] = decimal
    return environment
