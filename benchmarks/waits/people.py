"""Simulated people who cost little CPU: one thread, bare sockets, and no parsing of HTML.

They share the connections that are open, as they would behind the proxy that gives a study https.
"""

import asyncio
import re
import time
from dataclasses import dataclass
from urllib.parse import urlencode

#: Seconds between one person's answers, and the longest wait that counts as none.
PAUSE, LIMIT = 5, 0.2
MOST_CONNECTIONS = 400
FIELD = re.compile(r'type="(?:hidden|radio)" name="(.*?)" value="(.*?)"')
HEADER = re.compile(r"\r\n(location|content-length|refresh): *([^\r]*)", re.IGNORECASE)
#: The `advice` preset's comprehension check, and its slider.
KNOWN_ANSWERS = {"understood": "final", "sure": "70"}


@dataclass
class Page:
    path: str
    status: int
    html: str
    reloads_after: int

    @property
    def form(self) -> dict[str, str]:
        known = {name: v for name, v in KNOWN_ANSWERS.items() if f'name="{name}"' in self.html}
        return dict(reversed(FIELD.findall(self.html))) | known


class Client:
    def __init__(self, port: int) -> None:
        self.port, self.room = port, asyncio.Semaphore(MOST_CONNECTIONS)
        self.idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def open(self, path: str, form: dict[str, str] | None = None) -> Page:
        body = urlencode(form or {})
        request = (
            f"{'POST' if form else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            "Content-Type: application/x-www-form-urlencoded\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}"
        )
        async with self.room:
            connecting = None if self.idle else asyncio.open_connection("127.0.0.1", self.port)
            reader, writer = await connecting if connecting else self.idle.pop()
            writer.write(request.encode())
            head = (await reader.readuntil(b"\r\n\r\n")).decode()
            headers = {name.lower(): value for name, value in HEADER.findall(head)}
            html = (await reader.readexactly(int(headers["content-length"]))).decode()
            self.idle.append((reader, writer))
        if "location" in headers:
            return await self.open(headers["location"])
        return Page(path, int(head[9:12]), html, int(headers.get("refresh", 0)))

    def hang_up(self) -> None:
        while self.idle:
            self.idle.pop()[1].close()


@dataclass
class Person:
    client: Client
    page: Page
    answers: int = 0

    @classmethod
    async def seated(cls, client: Client, entry: str) -> "Person":
        """Arrive, and go through the introduction."""
        person = cls(client, await client.open(entry))
        while 'type="radio"' not in person.page.html:
            await person.answer()
        return person

    async def answer(self) -> None:
        form = self.page.form
        self.page = await self.client.open(self.page.path, form)
        self.answers += 1
        if self.page.status != 200 or f'name="step" value="{form["step"]}"' in self.page.html:
            raise SystemExit(f"An answer was not taken: HTTP {self.page.status}.")


async def waits_of(people: list[Person], rounds: int, *, gives_up: bool = False) -> list[float]:
    """Have each answer every `PAUSE` seconds. A wait runs from when an answer is due.

    With `gives_up`, they stop once more than 5% of all the answers to come have been late.
    """
    began, waits, late = time.perf_counter(), list[float](), 0

    async def work(place: int, person: Person) -> None:
        nonlocal late
        for number in range(rounds):
            due = began + PAUSE * (number + place / len(people))
            await asyncio.sleep(due - time.perf_counter())
            if gives_up and late > 0.05 * rounds * len(people):
                return
            await person.answer()
            waits.append(time.perf_counter() - due)
            late += waits[-1] > LIMIT

    await asyncio.gather(*(work(place, person) for place, person in enumerate(people)))
    return waits
