"""A simulated person's side of the stand-ins' two sites."""

import json
from collections.abc import Mapping
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode, urlsplit

from hits.platform import Refused


class Worker:
    """`service` is "mturk" or "prolific". What the site refuses raises `hits.Refused`.

    An MTurk `worker_id` is capitals and digits, starting with A.
    """

    def __init__(self, sandbox_url: str, service: str, worker_id: str) -> None:
        if service not in ("mturk", "prolific"):
            raise ValueError(f'The service is "mturk" or "prolific", not {service!r}.')
        self.service, self.id = service, worker_id
        self._host = urlsplit(sandbox_url).netloc

    def available(self) -> list[str]:
        """The ids of the postings that this worker could take now."""
        facts = self._send(f"/{self.service}/?{urlencode({'worker': self.id})}")
        return [posting["id"] for posting in facts["available"]]

    def accept(self, posting_id: str) -> str | None:
        """The study's entry URL with the platform's parameters, or None if there is no place."""
        form = {"worker": self.id, "posting": posting_id}
        try:
            return self._send(f"/{self.service}/accept", form)["entry_url"]
        except _NoPlace:
            return None

    def give_back(self, posting_id: str) -> None:
        self._send(f"/{self.service}/return", {"worker": self.id, "posting": posting_id})

    def submit(self, url: str, form: Mapping[str, str] | None = None) -> None:
        """Post the last page's form, or follow its completion link."""
        parts = urlsplit(url)
        if parts.netloc != self._host:
            raise Refused(f"A simulated worker hands work only to the stand-in, not to {url}.")
        self._send(f"{parts.path}?{parts.query}", form)

    def _send(self, path: str, form: Mapping[str, str] | None = None) -> Any:
        headers = {
            "Accept": "application/json",
            "Content-Type": "application/x-www-form-urlencoded",
            "Cookie": urlencode({f"{self.service}_worker": self.id}),
        }
        connection = HTTPConnection(self._host, timeout=60)
        try:
            connection.request("POST" if form else "GET", path, urlencode(form or {}), headers)
            response = connection.getresponse()
            facts = json.load(response)
        finally:
            connection.close()
        if response.status >= 400:
            raise (_NoPlace if response.status == 409 else Refused)(facts["message"])
        return facts


class _NoPlace(Refused):
    pass
