"""Each command at the paper's size and at ten times it.

Run as `python -m benchmarks.scale`. A command's peer is itself at the smaller size. The classifier
is tiny, so that what is measured is our own work and not the model's. It exits with 1 if any
command's time or memory grows more than the work.
"""

import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import psutil

from benchmarks.load import PER_SITTING, store
from tests.explain.tiny import WORDS, save_tiny_model
from tests.studyapp.databases import SQLite
from tests.studyapp.explaining.studies import write_table
from tests.studyapp.lab import Lab

ROWS = {"train": 70_000, "dev": 2_000, "test": 5_000}
ITEMS, RATERS, DIAGNOSED, GROWTH = 180, 5, 1_000, 10
BEFORE = ["peek train.csv", "explain", "diagnose", "plan", "preview", "rehearse"]
AFTER = ["status", "sync", "close", "pay --yes", "export", "analyze", "backup copy.zip"]
AFTER += ["forget old1 --yes", "restore copy.zip --yes"]
Cost = tuple[float, float]


def rows(count: int, seed: str) -> Iterator[tuple[str, int]]:
    rng, words = random.Random(seed), WORDS.split()
    cheerful = set(words[::2])
    for _ in range(count):
        text = rng.sample(words, 15)
        yield " ".join(text), int(len(cheerful.intersection(text)) > 7)


def new_study(folder: Path, database: SQLite, times: int) -> Lab:
    tables = {split: f"{split}.csv" for split in ROWS}
    lab = Lab(
        *(folder, database, "link", None),
        datasets={"reviews": tables | {"labels": ["gloomy", "cheerful"]}},
        models={"tiny": {"base": "base"}},
        train={"epochs": 1, "batch_size": 256, "learning_rate": 3e-4},
        explain={"examples": ITEMS * times, "methods": ["loo", "ss"], "samples": 5},
        diagnose={"examples": DIAGNOSED * times},
        design={"raters": RATERS, "methods": "split", "items_per_sitting": PER_SITTING},
        pay={"budget": "99999"},
    )
    (folder / "explanations.jsonl").unlink()
    save_tiny_model(folder / "base", labels=("gloomy", "cheerful"))
    for split, count in ROWS.items():
        write_table(folder / tables[split], rows(count * times, split))
    return lab


def cost(lab: Lab, command: str) -> Cost:
    """CPU seconds, and the peak megabytes of the command and its children."""
    before, peak = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), 0
    process = lab.start(*command.split(), cwd=lab.folder, stdout=subprocess.DEVNULL)
    watched = psutil.Process(process.pid)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(p.memory_info().rss for p in [watched, *watched.children()]))
        time.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"`{command}` failed")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, peak / 1e6


def costs(folder: Path, database: SQLite, times: int) -> dict[str, Cost]:
    with closing(new_study(folder, database, times)) as lab:
        found = {"train": cost(lab, "train")}
        # More training leaves more texts to replace, which would be more than ten times the work.
        lab.edit(models={"tiny": {"checkpoints": {"reviews": "base"}}})
        found |= {command: cost(lab, command) for command in BEFORE}
        found["publish"] = cost(lab.serve(), "publish --yes")
        lab.kill()
        store(ITEMS * RATERS * times)
    return found | {command: cost(lab, command) for command in AFTER}


def main() -> int:
    # torch's idle threads spin, and would count as work.
    os.environ["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as name:
        database = SQLite(Path(name))
        small, large = (costs(Path(name, str(times)), database, times) for times in (1, GROWTH))
    print("| Command | CPU seconds | At ten times | Peak MB | At ten times |")
    print("| --- " * 5 + "|")
    for command, (seconds, megabytes) in small.items():
        longer, more = large[command]
        cells = f"{seconds:.1f} | {longer:.1f} | {megabytes:,.0f} | {more:,.0f}"
        print(f"| `{command.split()[0]}` | {cells} |")
    return any(b > GROWTH * a for c in small for a, b in zip(small[c], large[c], strict=True))


if __name__ == "__main__":
    sys.exit(main())
