"""The server beside a model that hangs, and with much stored, on SQLite and PostgreSQL.

    python -m benchmarks.load
    python -m benchmarks.load --chats 50    # only the case of a model that hangs

The peer is the same server's page of consent text: two queries and one page.
"""

import argparse
import os
import re
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

import django
import psutil

os.environ["DJANGO_SETTINGS_MODULE"] = "studyapp.settings"
django.setup()

from django.db import connection  # noqa: E402
from django.utils import timezone  # noqa: E402

from studyapp.dashboard.login import set_password  # noqa: E402
from studyapp.design.freeze import trials_in  # noqa: E402
from studyapp.models import Answer, Attempt, Participant, Sitting, Trial  # noqa: E402
from studyapp.rehearsal.browser import Browser, Page  # noqa: E402
from tests.model_server import ModelServer  # noqa: E402
from tests.studyapp.databases import SQLite, find_initdb, running_postgresql  # noqa: E402
from tests.studyapp.lab import Lab  # noqa: E402
from tests.studyapp.sittings.samples import one_phase  # noqa: E402
from tests.studyapp.tab import Tab  # noqa: E402

PAUSE, LIMIT = 5, 0.2
ITEMS, PER_SITTING = 600, 15
CHATTING, ANSWERS_BESIDE = 50, 100
WAITING_URL = re.compile(r'data-waiting-url="(.*?)"')
RADIO = re.compile(r'type="radio" name="(.*?)" value="(.*?)"')


def new_study(folder: Path, database: object, sittings: int) -> Lab:
    design = {"items_per_sitting": PER_SITTING, "practice": False}
    design["raters"] = sittings * PER_SITTING // ITEMS
    keys = {"pay": {"budget": "99999"}, "recruit": {"arrivals_per_minute": 10**6}}
    lab = Lab(folder, database, "link", None, texts=ITEMS, design=design, **keys)
    return lab.publish().serve()


def step(browser: Browser, page: Page) -> Page:
    option = RADIO.search(page.html)
    after = browser.send(page, {option[1]: [option[2]]} if option else {})
    if after.status != 200 or after.hidden.get("step") == page.hidden["step"]:
        raise ValueError(f"HTTP {after.status}")
    return after


def seated(lab: Lab, browser: Browser, name: str) -> Page:
    page = browser.open(f"{lab.url}/start/?participant={name}")
    while not RADIO.search(page.html):
        page = step(browser, page)
    return page


def in_a_chat(lab: Lab, page: Page, delay: float, done: threading.Event) -> bool:
    """Send a message and poll as chat.js does. Return whether its reply was awaited throughout."""
    time.sleep(delay)
    with closing(Browser(lab.url)) as browser:
        page = browser.send(page, {"ask": ["Why?"], "ask.send": ["1"]})
        url, polled = lab.url + WAITING_URL.search(page.html)[1], set()
        while not done.wait(1):
            polled.add(browser.open(url).html)
    return polled == {'{"waiting": 1}'}


def waits_of_one_person(browser: Browser, page: Page) -> list[float]:
    waits = []
    for _ in range(ANSWERS_BESIDE):
        time.sleep(0.1)
        began = time.perf_counter()
        page = step(browser, page)
        waits.append(time.perf_counter() - began)
    return waits


def beside_a_model_that_hangs(name: str, folder: Path, database: object, people: int) -> bool:
    """Time one person's pages alone, and then while the others send messages and poll."""
    screen, chat = {"show": ["text"], "ask": ["first", "ask"]}, {"type": "chat", "model": "m"}
    chat |= {"prompt": "Ask.", "system": "{text}", "optional": True}
    with ExitStack() as stack:
        model, done = stack.enter_context(ModelServer()), threading.Event()
        model.answering.clear()
        tables = {
            "protocol": one_phase(screen, items=ANSWERS_BESIDE + 1, ask=chat),
            "models": {"m": {"endpoint": model.address, "served_as": model.model}},
            "design": {"raters": people + 2},
            "pay": {"budget": "99999"},
            "recruit": {"arrivals_per_minute": 10**6},
        }
        lab = Lab(folder, database, "link", None, texts=ANSWERS_BESIDE + 1, **tables)
        stack.callback(lab.close)
        browser = stack.enter_context(closing(Browser(lab.publish().serve().url)))
        pages = [seated(lab, browser, f"p{number}") for number in range(people + 2)]
        alone = waits_of_one_person(browser, pages.pop())
        pool = stack.enter_context(ThreadPoolExecutor(people))
        stack.callback(done.set)
        # The messages arrive over PAUSE seconds, as a crowd's answers do.
        chats = [
            pool.submit(in_a_chat, lab, page, PAUSE * number / people, done)
            for number, page in enumerate(pages[1:])
        ]
        beside = waits_of_one_person(browser, pages[0])
        done.set()
        all_hung = all(chat.result() for chat in chats) and model.most_at_once == people
    delay = max(beside) - median(alone)
    times = (median(alone), max(alone), median(beside), max(beside), delay)
    cells = " | ".join(f"{seconds * 1000:,.0f} ms" for seconds in times)
    print(f"| {name} | {model.most_at_once} | {cells} |", flush=True)
    return all_hung and delay <= LIMIT


def store(annotations: int) -> None:
    now, sittings = (
        timezone.now(),
        list(Sitting.objects.order_by("pk")[: annotations // PER_SITTING]),
    )
    people = Participant.objects.bulk_create(Participant(worker=f"old{s.pk}") for s in sittings)
    ended = {"outcome": "finished", "expires_at": now, "ended_at": now, "items_done": PER_SITTING}
    attempts = Attempt.objects.bulk_create(
        Attempt(participant=person, sitting=sitting, **ended)
        for person, sitting in zip(people, sittings, strict=True)
    )
    answers = {"q1": "gloomy", "q2": "3", "q3": "yes", "q4": "2", "q5": "both"}
    trials = [
        Trial(attempt=a, position=place, phase="main", item_id=t.records[0], is_complete=True)
        for a in attempts
        for place, t in enumerate(trials_in(a.sitting.order))
    ]
    Trial.objects.bulk_create(trials, batch_size=2000)
    rows = (Answer(trial=t, question=q, value=v) for t in trials for q, v in answers.items())
    Answer.objects.bulk_create(rows, batch_size=2000)
    Sitting.objects.filter(pk__lte=sittings[-1].pk).update(is_filled=True)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # As its autovacuum would have, had the rows come in over days.
            cursor.execute("VACUUM ANALYZE")


def milliseconds(act, things) -> float:
    def timed(thing: object) -> float:
        began = time.perf_counter()
        act(thing)
        return time.perf_counter() - began

    return 1000 * median(map(timed, things))


def queries(act) -> int:
    seen = []
    with connection.execute_wrapper(lambda run, *query: seen.append(1) or run(*query)):
        act()
    return len(seen)


def megabytes(lab: Lab) -> float:
    """After the researcher has opened the dashboard and downloaded everything."""
    set_password("a long password")
    tab = Tab(over_http=True).open(f"{lab.url}/dashboard/")
    tab.open(tab.url, tab.hidden | {"password": "a long password"})
    tab.session.get(f"{lab.url}/dashboard/annotations.csv").raise_for_status()
    server = psutil.Process(lab.server.pid)
    return sum(p.memory_full_info().pss for p in [server, *server.children()]) / 1e6


def with_much_stored(name: str, folder: Path, database: object, annotations: int) -> bool:
    lab = new_study(folder, database, annotations // PER_SITTING + 80)
    with closing(lab), closing(Browser(lab.url)) as browser:
        store(annotations)
        urls = [f"{lab.url}/start/?participant=p{number}" for number in range(60)]
        arrival = milliseconds(browser.open, urls)
        pages = [seated(lab, browser, f"p{number}") for number in range(60)]
        answer = milliseconds(lambda page: step(browser, page), pages)
        peer = milliseconds(browser.open, [f"{lab.url}/consent/"] * 60)
        tab = Tab()
        counts = queries(lambda: tab.open(urls[0] + "x")), queries(tab.until("q1").send)
        memory = megabytes(lab)
    print(
        f"| {name} | {annotations:,} | {counts[0]} | {arrival:.1f} ms | {counts[1]} | "
        f"{answer:.1f} ms | {answer / peer:.1f}× | {memory:.0f} MB |",
        flush=True,
    )
    return memory < 300


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chats", type=int, metavar="N", help="only N people in chats that hang")
    only_chats = parser.parse_args().chats
    with tempfile.TemporaryDirectory() as name, running_postgresql(find_initdb(), "on") as server:
        folder, passed = Path(name), []
        databases = {"SQLite": SQLite(folder), "PostgreSQL": server}
        print(
            "| Database | Requests that hang | Alone: median | Longest | Beside them: median | "
            "Longest | Longest delay |\n" + "| --- " * 7 + "|"
        )
        for name, database in databases.items():
            place, people = folder / f"{name}-chats", only_chats or CHATTING
            passed.append(beside_a_model_that_hangs(name, place, database, people))
        if only_chats:
            return not all(passed)
        print(
            "\n| Database | Annotations | Arrival: queries | Time | Answer: queries | Time | "
            "Against the peer | Memory |\n" + "| --- " * 8 + "|"
        )
        for name, database in databases.items():
            for size in (9_000, 90_000):
                passed.append(with_much_stored(name, folder / f"{name}{size}", database, size))
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main())
