"""Just enough of a browser for the participants' pages: their first form, and their links."""

import re
from collections.abc import Mapping
from functools import cache
from html import unescape
from http.client import HTTPConnection
from io import BytesIO
from typing import cast
from urllib.parse import unquote, urlencode, urljoin, urlsplit

from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.http import HttpResponse

FORM = "application/x-www-form-urlencoded"
#: Enough for our own templates, which quote every value, and escape any "<" or ">" in a text.
TAG, ATTRIBUTE = re.compile(r"<(a|button|form|input)\b([^>]*)>"), re.compile(r'([\w-]+)="([^"]*)"')


class Page:
    def __init__(self, url: str, status: int, html: str) -> None:
        self.url, self.status, self.html = url, status, html
        self.action = url
        self.hidden: dict[str, str] = {}
        self.buttons: list[str] = []
        #: The links in a screen's prose, whose clicks are counted.
        self.sources: list[str] = []
        self.can_reveal = False
        self._forms = 0
        for tag, attributes in TAG.findall(html):
            self._note(tag, {name: unescape(text) for name, text in ATTRIBUTE.findall(attributes)})

    def _note(self, tag: str, given: dict[str, str]) -> None:
        self._forms += tag == "form"
        if tag == "a" and "button" in given.get("class", ""):
            self.buttons.append(urljoin(self.url, given["href"]))
        elif tag == "a" and given.get("href", "").startswith("link/"):
            self.sources.append(urljoin(self.url, given["href"]))
        elif tag == "button" and given.get("name") == "reveal":
            self.can_reveal = True
        elif tag == "form" and self._forms == 1:
            self.action = urljoin(self.url, given.get("action", ""))
        elif tag == "input" and self._forms == 1 and given["type"] == "hidden":
            self.hidden[given["name"]] = given["value"]


class Browser:
    """A browser that keeps one connection, and so stays on the server that it is given."""

    def __init__(self, server: str) -> None:
        self.connection = HTTPConnection(urlsplit(server).netloc, timeout=60)

    def open(self, url: str, form: Mapping[str, object] | None = None) -> Page:
        body = None if form is None else urlencode(form, doseq=True).encode()
        status, location, html = self.fetch(url, body)
        return self.open(urljoin(url, location)) if location else Page(url, status, html)

    def fetch(self, url: str, body: bytes | None) -> tuple[int, str | None, str]:
        """Make one request, and return its status, where it redirects to, and its content."""
        method = "GET" if body is None else "POST"
        self.connection.request(method, path_of(url), body, {"Content-Type": FORM})
        reply = self.connection.getresponse()
        return reply.status, reply.getheader("Location"), reply.read().decode()

    def send(self, page: Page, answers: Mapping[str, list[str]]) -> Page:
        return self.open(page.action, {**page.hidden, **answers})

    def click(self, url: str) -> None:
        """Ask for a link, without going on to the outside page that it leads to."""
        self.fetch(url, None)

    def close(self) -> None:
        self.connection.close()


class DirectBrowser(Browser):
    """A browser that hands its requests to this process's own pages, with no socket between."""

    def fetch(self, url: str, body: bytes | None) -> tuple[int, str | None, str]:
        parts = urlsplit(url)
        request = {
            "REQUEST_METHOD": "GET" if body is None else "POST",
            "PATH_INFO": unquote(parts.path, "latin-1"),
            "QUERY_STRING": parts.query,
            "HTTP_HOST": parts.netloc,
            "CONTENT_TYPE": FORM,
            "CONTENT_LENGTH": str(len(body or b"")),
            "wsgi.input": BytesIO(body or b""),
            "wsgi.url_scheme": parts.scheme,
        }
        reply = pages().get_response(WSGIRequest(request))
        return reply.status_code, reply.get("Location"), cast(HttpResponse, reply).text


@cache
def pages() -> WSGIHandler:
    return WSGIHandler()


def path_of(url: str) -> str:
    return urlsplit(url)._replace(scheme="", netloc="").geturl()
