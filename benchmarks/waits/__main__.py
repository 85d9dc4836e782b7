"""Print what people wait for, in the released version and in this one, on SQLite.

    python -m benchmarks.waits [ROW ...] [--released DIR] [--small]

All the rows take about 15 minutes on two idle cores, which the simulated people share.
"""

import argparse
import asyncio
import os
import platform
import re
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import requests

from benchmarks.waits import studies
from benchmarks.waits.checkouts import HERE, RELEASED, Checkout, cpu_of, released
from benchmarks.waits.crowds import largest_crowd, rush
from benchmarks.waits.studies import PASSWORD, Study
from hits.sandbox import Sandbox, Worker

SECONDS_A_CALL, REFRESHES = 0.2, 20


@dataclass(frozen=True)
class Sizes:
    largest_crowd: int = 2000
    rounds: int = 4
    arrivals: int = 300
    at_work: int = 50
    finishers: int = 2880
    demo_texts: int = 30


SMALL = Sizes(largest_crowd=100, rounds=1, arrivals=20, at_work=5, finishers=120, demo_texts=2)


@dataclass(frozen=True)
class Bench:
    """One version's rows. Each returns its figures by the name of the work."""

    checkout: Checkout
    scratch: Path
    sizes: Sizes

    def new(self) -> Study:
        return Study.new(self.checkout, self.scratch)

    def crowd(self) -> dict[str, str]:
        study = studies.five_questions(self.new(), 2 * self.sizes.largest_crowd)
        return {"People at once, on the five questions": self.largest_crowd(study)}

    def advice(self) -> dict[str, str]:
        found = "It has no such preset"
        if (self.checkout.path / "studyapp/folder/presets/advice").exists():
            found = self.largest_crowd(studies.advice(self.new(), 2 * self.sizes.largest_crowd))
        return {"People at once, on `advice`": found}

    def largest_crowd(self, study: Study) -> str:
        with study.published() as server:
            rounds, most = self.sizes.rounds, self.sizes.largest_crowd
            return asyncio.run(largest_crowd(study.port, server, rounds, most))

    def arrivals(self) -> dict[str, str]:
        arrivals, at_work = self.sizes.arrivals, self.sizes.at_work
        with Sandbox() as sandbox:
            sandbox.balance = 10**8
            keys = {"platform": "prolific", "endpoint_url": sandbox.prolific_url}
            study = studies.five_questions(self.new(), arrivals + at_work, **keys)
            with study.published():
                ids = (f"{number:024x}" for number in range(arrivals + at_work))
                workers = [Worker(sandbox.url, "prolific", id_) for id_ in ids]
                (posting,) = workers[0].available()
                entries = [str(worker.accept(posting)) for worker in workers]
                sandbox.on_request = lambda request: time.sleep(SECONDS_A_CALL)
                found = asyncio.run(rush(study.port, entries[at_work:], entries[:at_work], 10))
        return {f"{arrivals} people arriving from Prolific within 10 seconds": found}

    def dashboard(self) -> dict[str, str]:
        study, found = finished_study(self), {}
        with self.checkout.serving(study.folder) as server, requests.Session() as session:
            session.trust_env = False
            login = session.get(url := f"http://127.0.0.1:{study.port}/dashboard/")
            form = dict(re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', login.text))
            # Following it would count the outcomes before their first view is timed.
            session.post(login.url, form | {"password": PASSWORD}, allow_redirects=False)

            def view() -> float:
                before = cpu_of(server)
                if "Usable" not in session.get(url).text:
                    raise SystemExit("The dashboard did not open.")
                return cpu_of(server) - before

            for state, is_filled in (("one place still open", False), ("all finished", True)):
                with closing(sqlite3.connect(study.folder / "study.sqlite3")) as database, database:
                    change = "UPDATE studyapp_sitting SET is_filled = ? WHERE id = 1"
                    database.execute(change, [is_filled])
                first, *refreshes = (view() for _ in range(1 + REFRESHES))
                work = f"A refresh of the dashboard: {self.sizes.finishers:,} people, {state}"
                found[work] = f"{fmean(refreshes):.2f} CPU seconds ({first:.2f} for the first view)"
        return found

    def rehearse(self) -> dict[str, str]:
        study = studies.demo(self.new(), self.sizes.demo_texts)
        cost = self.checkout.run(study.folder, "rehearse", "--platform", "mturk")
        return {"`rehearse`, on the demo": "{:.1f} s ({:.1f} of CPU)".format(*cost)}

    def archive(self) -> dict[str, str]:
        folder = finished_study(self).folder
        self.checkout.run(folder, "export")
        with (folder / "answers.csv").open(encoding="utf-8") as file:
            rows = sum(1 for _ in file) - 1
        analyze, archive = (self.checkout.run(folder, name) for name in ("analyze", "archive"))
        return {
            f"`archive`, on {rows:,} answers": (
                f"{archive.seconds / analyze.seconds:.2f} times `analyze`: "
                f"{archive.seconds:.1f} s against {analyze.seconds:.1f} "
                f"({archive.cpu_seconds:.1f} of CPU against {analyze.cpu_seconds:.1f})"
            )
        }


ROWS: dict[str, Callable[[Bench], dict[str, str]]] = {
    "crowd": Bench.crowd,
    "advice": Bench.advice,
    "arrivals": Bench.arrivals,
    "dashboard": Bench.dashboard,
    "rehearse": Bench.rehearse,
    "archive": Bench.archive,
}


@cache
def finished_study(bench: Bench) -> Study:
    study = studies.decisions(bench.new(), bench.sizes.finishers)
    with study.published():
        bench.checkout.prepare(study.folder, "answers", PASSWORD)
    return study


def cpu_name() -> str:
    listed = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", listed.read_text()) if listed.exists() else None
    return found[1] if found else platform.processor()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.waits", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}")
    parser.add_argument("--released", type=Path, metavar="DIR", help="default: from git archive")
    parser.add_argument("--small", action="store_true", help="only to see that each row runs")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row {min(unknown)}. Choose from {', '.join(ROWS)}.")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        old = options.released.resolve() if options.released else released(scratch / RELEASED)
        benches = [
            Bench(checkout, scratch, SMALL if options.small else Sizes())
            for checkout in (Checkout(RELEASED, old), Checkout("This version", HERE))
        ]
        print(f"On {os.cpu_count()} cores of: {cpu_name()}\n")
        print(f"| Work | {RELEASED} | This version |\n| --- | --- | --- |", flush=True)
        for row in options.rows or ROWS:
            before, after = (ROWS[row](bench) for bench in benches)
            for (_, then), (work, now) in zip(before.items(), after.items(), strict=True):
                print(f"| {work} | {then} | {now} |", flush=True)


if __name__ == "__main__":
    main()
