"""A simulated person's side of the stand-ins' two sites."""

import json
from collections.abc import Mapping
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode, urlsplit

from hits.platform import Refused


class Worker:
    """A simulated person who takes work from the stand-ins at `sandbox_url`.

    `service` is "mturk" or "prolific". An MTurk `worker_id` is capitals and digits, starting with
    A. What the site refuses raises `hits.Refused`.
    """

    def __init__(self, sandbox_url: str, service: str, worker_id: str) -> None:
        if service not in ("mturk", "prolific"):
            raise ValueError(f'The service is "mturk" or "prolific", not {service!r}.')
        self.service, self.id = service, worker_id
        self._host = urlsplit(sandbox_url).netloc

    def available(self) -> list[str]:
        """List the ids of the postings that this worker could take now."""
        facts = self._send(f"/{self.service}/?{urlencode({'worker': self.id})}")
        return [posting["id"] for posting in facts["available"]]

    def accept(self, posting_id: str) -> str | None:
        """Take a place in `posting_id`, and return the study's entry URL; None if there is none."""
        form = {"worker": self.id, "posting": posting_id}
        try:
            return self._send(f"/{self.service}/accept", form)["entry_url"]
        except _NoPlace:
            return None

    def give_back(self, posting_id: str) -> None:
        """Return the place that this worker holds in `posting_id`."""
        self._send(f"/{self.service}/return", {"worker": self.id, "posting": posting_id})

    def submit(self, url: str, form: Mapping[str, str] | None = None) -> None:
        """Hand the work in: post the last page's `form` to `url`, or follow that link if None."""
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
