"""The largest crowd that a server holds, and how it takes a rush of arrivals."""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from itertools import count
from statistics import quantiles
from urllib.parse import urlsplit

import psutil

from benchmarks.waits.checkouts import cpu_of
from benchmarks.waits.people import LIMIT, PAUSE, Client, Person, waits_of

STEP = 50
#: Someone with more answers than this may finish during a run, and is replaced before it.
MOST_ANSWERS = 28


@dataclass
class Crowd:
    client: Client
    server: psutil.Process
    rounds: int
    people: list[Person] = field(default_factory=list)
    names: "count[int]" = field(default_factory=count)
    #: For each size that was tried, its figures in words.
    runs: dict[int, str] = field(default_factory=dict)

    async def of_size(self, size: int) -> list[Person]:
        self.people = [each for each in self.people if each.answers + self.rounds <= MOST_ANSWERS]
        while len(self.people) < size:
            entry = f"/start/?participant=p{next(self.names)}"
            self.people.append(await Person.seated(self.client, entry))
        return self.people[:size]

    async def first_guess(self) -> int:
        """Estimate the size from the rate at which answers are taken when sent without a pause."""
        people, began = await self.of_size(STEP), time.perf_counter()
        for first in [*range(0, STEP, 2)] * 3:
            await asyncio.gather(*(person.answer() for person in people[first : first + 2]))
        return round(3 * PAUSE / (time.perf_counter() - began)) * STEP

    async def holds(self, size: int) -> bool:
        people = await self.of_size(size)
        self.client.hang_up()
        theirs, ours = cpu_of(self.server), time.process_time()
        waits = await waits_of(people, self.rounds, gives_up=True)
        theirs, ours = cpu_of(self.server) - theirs, time.process_time() - ours
        theirs, ours = (1000 * seconds / len(waits) for seconds in (theirs, ours))
        self.runs[size] = (
            f"95% within {1000 * percentile_95(waits):,.0f} ms; CPU an answer: "
            f"{theirs:.1f} ms, and the people's {ours:.1f} ms"
        )
        print(f"  {size:,} people: {self.runs[size]}", file=sys.stderr, flush=True)
        return sum(wait > LIMIT for wait in waits) <= 0.05 * self.rounds * size


def percentile_95(waits: list[float]) -> float:
    return quantiles(waits, n=20, method="inclusive")[-1]


async def largest(holds: Callable[[int], Awaitable[bool]], guess: int, most: int) -> int:
    """Find the largest multiple of `STEP` that holds: stride away from `guess`, and then bisect."""
    held, failed, size, stride = 0, most + STEP, min(max(guess, STEP), most), STEP
    while failed - held > STEP:
        if await holds(size):
            held, size = size, size + stride
        else:
            failed, size = size, size - stride
        stride *= 2
        if not held < size < failed:
            size = (held + failed) // (2 * STEP) * STEP
    return held


async def largest_crowd(port: int, server: psutil.Process, rounds: int, most: int) -> str:
    crowd = Crowd(Client(port), server, rounds)
    size = await largest(crowd.holds, await crowd.first_guess(), most)
    crowd.client.hang_up()
    found = {0: f"Under {STEP}", most: f"At least {most:,}"}.get(size, f"{size:,}")
    return f"{found} ({crowd.runs[size or STEP]})"


async def rush(port: int, entries: list[str], at_work: list[str], seconds: float) -> str:
    """Send `entries` evenly within `seconds`, while the people from `at_work` are answering."""
    client = Client(port)
    people = [await Person.seated(client, path_of(entry)) for entry in at_work]
    began, ours, turned_away = time.perf_counter(), time.process_time(), set[str]()

    async def arrive(place: int, entry: str) -> float:
        await asyncio.sleep(seconds * place / len(entries))
        while "step" not in (page := await client.open(path_of(entry))).form:
            turned_away.add(entry)
            if not page.reloads_after:
                break
            await asyncio.sleep(page.reloads_after)
        return time.perf_counter() - began

    working = asyncio.create_task(waits_of(people, round(seconds / PAUSE) + 1))
    times = await asyncio.gather(*(arrive(place, entry) for place, entry in enumerate(entries)))
    waits = await working
    client.hang_up()
    return (
        f"The last after {max(times):.1f} s; {len(turned_away)} turned away or told to wait "
        f"(for {len(people)} people at work, 95% within {1000 * percentile_95(waits):,.0f} ms; "
        f"the people's and the stand-in's CPU: {time.process_time() - ours:.1f} s)"
    )


def path_of(url: str) -> str:
    return urlsplit(url)._replace(scheme="", netloc="").geturl()
