"""The time that `secondguess analyze FILE` takes, at three sizes.

Run as `python -m benchmarks.analyze`. Each size runs in a fresh process, imports included. The
peer is a process that reads the same file and fits one clustered regression with statsmodels.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from analysis import write_csv
from benchmarks.simulation import Scenario, annotations

OURS = "from studyapp.cli import main; main()"
PEER = """
import sys, pandas, statsmodels.formula.api as smf
d = pandas.read_csv(sys.argv[1]).assign(y=lambda d: 1 * (d.q1 == d.predicted_label))
groups = d[["text_id", "participant"]].apply(lambda c: c.factorize()[0]).to_numpy()
smf.logit("y ~ method + model + dataset", d).fit(
    disp=0, cov_type="cluster", cov_kwds={"groups": groups}
)
"""
LIMIT = 10


def timed(code: str, *arguments: str | Path) -> tuple[float, float]:
    """CPU seconds and wall seconds."""

    def now() -> tuple[float, float]:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime, time.perf_counter()

    before = now()
    subprocess.run([sys.executable, "-c", code, *arguments], check=True, stdout=subprocess.DEVNULL)
    after = now()
    return after[0] - before[0], after[1] - before[1]


def main() -> None:
    cpu = {}
    print("annotations   CPU s   wall s   peer CPU s   ratio")
    with TemporaryDirectory() as folder:
        file = Path(folder, "annotations.csv")
        for size in (900, 9_000, 90_000):
            design = Scenario(size // 10, crossed=False, models=2, items_per_person=15)
            write_csv(annotations(design), file)
            (cpu[size], wall), (peer, _) = timed(OURS, "analyze", file), timed(PEER, file)
            print(f"{size:11,} {cpu[size]:7.1f} {wall:8.1f} {peer:12.1f} {cpu[size] / peer:7.1f}")
    if cpu[900] >= LIMIT or cpu[90_000] > 10 * cpu[9_000]:
        raise SystemExit(f"Off target: under {LIMIT} s for 900, and no worse than linear")


if __name__ == "__main__":
    main()
