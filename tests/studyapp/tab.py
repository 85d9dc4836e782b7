"""A browser tab without JavaScript, over HTTP or straight into Django."""

from http.cookies import SimpleCookie
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import requests
from bs4 import BeautifulSoup
from django.test import Client

FORM = "application/x-www-form-urlencoded"


class Tab:
    worker = posting = entry = None

    def __init__(self, *, over_http=False):
        self.session = requests.Session() if over_http else None
        self.cookies = SimpleCookie()

    def open(self, url, form=None):
        self.entry = self.entry or url
        method, body = ("GET", "") if form is None else ("POST", urlencode(form, doseq=True))
        if self.session:
            options = {"headers": {"Content-Type": FORM}, "allow_redirects": False, "timeout": 60}
            reply = self.session.request(method, url, data=body, **options)
        else:
            parts = urlsplit(url)
            target = f"{parts.path}?{parts.query}"
            client = Client(HTTP_HOST=parts.netloc)
            client.cookies = self.cookies
            reply = client.generic(method, target, body, FORM)
        if "Location" in reply.headers:
            return self.open(urljoin(url, reply.headers["Location"]))
        self.url, self.status, self.headers = url, reply.status_code, reply.headers
        self.html = reply.content.decode()
        self.page = BeautifulSoup(self.html, "html.parser")
        return self

    @property
    def heading(self):
        return self.page.h1.get_text()

    @property
    def text(self):
        return " ".join(self.page.get_text().split())

    @property
    def passage(self):
        return self.page.select_one(".text").get_text()

    @property
    def hidden(self):
        inputs = self.page.form.select("[type=hidden]") if self.page.form else []
        return {field["name"]: field["value"] for field in inputs}

    @property
    def field(self):
        radio = self.page.select_one("[type=radio]")
        return radio and radio["name"]

    @property
    def options(self):
        return {x.input["value"]: x.span.get_text() for x in self.page.select(".option")}

    @property
    def submission(self):
        query = dict(parse_qsl(urlsplit(self.entry).query))
        return query.get("assignmentId") or query["SESSION_ID"]

    def form(self, answer=None):
        """What the page would send: the answer given to its first radio group, and sound others."""
        sent = {}
        for group in self.page.select("form.question fieldset"):
            boxes = group.select("input")
            asked = [box for box in boxes if f"“{box.parent.span.text}”" in group.legend.text]
            sent[boxes[0]["name"]] = [*asked, *boxes][0]["value"]
        for row in self.page.select("form.question .grid-row"):
            sent[row.input["name"]] = row.input["value"]
        for field in self.page.select("form.question .typing [required]"):
            sent[field["name"]] = "20"
        return self.hidden | sent | ({self.field: answer} if answer else {})

    def send(self, answer=None):
        return self.open(self.url, self.form(answer))

    def until(self, field):
        while self.field != field:
            assert "step" in self.hidden, self.text
            self.send()
        return self

    def answer(self, items):
        for _ in range(items):
            self.until("q5").send()
        return self

    def finish(self):
        while "step" in self.hidden:
            assert self.send().status == 200
        assert self.heading.startswith("Thank you"), self.text
        return self

    def follow(self, words):
        link = next(a for a in self.page.select("a") if words in a.get_text())
        return self.open(urljoin(self.url, link["href"]))

    def stop(self):
        self.open(urljoin(self.url, "stop/"))
        return self.open(self.url, {})

    def take_part(self):
        return self.open(urljoin(self.url, f"/start/?{urlencode(self.hidden)}"))

    def hand_in(self):
        if self.worker and self.worker.service == "mturk":
            self.worker.submit(self.page.form["action"], self.hidden)
        elif self.worker:
            self.worker.submit(self.page.select_one("a.button")["href"])
        return self
