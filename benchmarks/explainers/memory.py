"""Peak memory of one `ss` explanation of 256 tokens, each in a process of its own."""

import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor

import psutil

from benchmarks.explainers.inputs import DISTILBERT, LONG, texts
from benchmarks.explainers.timing import thinned

POLL_SECONDS = 0.005


def memory_rows() -> list[list[str]]:
    text, spawn = texts(LONG, 1)[0], multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        usual, tenfold = pool.map(_peak_gigabytes, [text, text], [200, 2000])
    return [
        ["Peak memory, DistilBERT, `ss` on 256 tokens", f"{usual:.2f} GB", "under 2 GB"],
        ["The same at ten times the samples", f"{tenfold / usual - 1:+.0%}", "within 20%"],
    ]


def _peak_gigabytes(text: str, samples: int) -> float:
    # getrusage would not do: on Linux a child starts with its parent's peak.
    process, done, peak = psutil.Process(), threading.Event(), 0

    def watch() -> None:
        nonlocal peak
        while not done.wait(POLL_SECONDS):
            peak = max(peak, process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    explainer = DISTILBERT.explainer(max_tokens=256)
    with thinned(explainer, every=samples // 10):
        explainer.explain(text, samples=samples)
    done.set()
    return peak / 1e9
