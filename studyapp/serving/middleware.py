"""What holds for every response."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]


def content_policy(frame_ancestors: Sequence[str] = (), form_actions: Sequence[str] = ()) -> str:
    rules = {
        "default-src": ["'none'"],
        "base-uri": ["'none'"],
        **{f"{kind}-src": ["'self'"] for kind in ("style", "script", "img", "connect")},
        "form-action": ["'self'", *form_actions],
        "frame-ancestors": frame_ancestors or ["'none'"],
    }
    return "; ".join(f"{name} {' '.join(sources)}" for name, sources in rules.items())


def private_and_strict(respond: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        # django-axes would store it with each failed login.
        request.META.pop("HTTP_USER_AGENT", None)
        response = respond(request)
        response.headers.setdefault("Content-Security-Policy", content_policy())
        # Back must ask the server, which knows the page that a person is really on.
        response.headers.setdefault("Cache-Control", "no-store")
        response["X-Robots-Tag"] = "noindex"
        return response

    return middleware


def database_in_place(respond: Handler) -> Handler:
    """SQLite goes on writing to a file that has been deleted or replaced, and reports success."""
    if connection.vendor != "sqlite":
        return respond
    path = Path(connection.settings_dict["NAME"])
    at_start = path.stat() if path.exists() else None

    def check() -> None:
        with suppress(OSError):
            if at_start and os.path.samestat(at_start, path.stat()):
                return
        raise DatabaseError(f"{path} was deleted, moved or replaced. Put it back, and restart.")

    def middleware(request: HttpRequest) -> HttpResponse:
        check()
        response = respond(request)
        check()
        return response

    return middleware
