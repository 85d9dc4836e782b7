"""Just enough of a browser for the participants' pages: their first form, and their links."""

from collections.abc import Mapping
from html.parser import HTMLParser
from http.client import HTTPConnection
from urllib.parse import urlencode, urljoin, urlsplit


class Page(HTMLParser):
    def __init__(self, url: str, status: int, html: str) -> None:
        super().__init__()
        self.url, self.status, self.html = url, status, html
        self.action = url
        self.hidden: dict[str, str] = {}
        self.buttons: list[str] = []
        #: The links in a screen's prose, whose clicks are counted.
        self.sources: list[str] = []
        self.can_reveal = False
        self._forms = 0
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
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
        target = path_of(url)
        if form is None:
            self.connection.request("GET", target)
        else:
            kind = {"Content-Type": "application/x-www-form-urlencoded"}
            self.connection.request("POST", target, urlencode(form, doseq=True).encode(), kind)
        reply = self.connection.getresponse()
        html = reply.read().decode()
        if location := reply.getheader("Location"):
            return self.open(urljoin(url, location))
        return Page(url, reply.status, html)

    def send(self, page: Page, answers: Mapping[str, list[str]]) -> Page:
        return self.open(page.action, {**page.hidden, **answers})

    def click(self, url: str) -> None:
        """Ask for a link, without going on to the outside page that it leads to."""
        self.connection.request("GET", path_of(url))
        self.connection.getresponse().read()

    def close(self) -> None:
        self.connection.close()


def path_of(url: str) -> str:
    return urlsplit(url)._replace(scheme="", netloc="").geturl()
