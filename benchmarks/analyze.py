"""The time that `secondguess analyze FILE` takes, at three sizes and for an experiment.

Run as `python -m benchmarks.analyze`. Each size runs in a fresh process, imports included. The
peer is a process that reads the same file and fits one clustered regression with statsmodels.
"""

import resource
import subprocess
import sys
import time
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import tomli_w

from analysis import ANSWER_COLUMNS, write_csv
from benchmarks import mixed_design
from benchmarks.effect_coverage import ENTRIES
from benchmarks.experiments import Experiment, answers
from benchmarks.simulation import Scenario, annotations
from protocols import BUILTIN, builtin, builtin_text

OURS = "from studyapp.cli import main; main()"
PEER = """
import sys, pandas, statsmodels.formula.api as smf
d = pandas.read_csv(sys.argv[1]).assign(y=lambda d: 1 * (d.q1 == d.predicted_label))
groups = d[["text_id", "participant"]].apply(lambda c: c.factorize()[0]).to_numpy()
smf.logit("y ~ method + model + dataset", d).fit(
    disp=0, cov_type="cluster", cov_kwds={"groups": groups}
)
"""
LIMIT, EXPERIMENT_LIMIT, FACTORIAL_LIMIT, ANSWERS = 10, 15, 20, 100_000


def timed(code: str, *arguments: str | Path) -> tuple[float, float]:
    """CPU seconds and wall seconds."""

    def now() -> tuple[float, float]:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime, time.perf_counter()

    before = now()
    subprocess.run([sys.executable, "-c", code, *arguments], check=True, stdout=subprocess.DEVNULL)
    after = now()
    return after[0] - before[0], after[1] - before[1]


def experiment(name: str, folder: Path) -> float:
    """CPU seconds for a built-in protocol's answers, in every column that `export` writes."""
    protocol, file, rng = builtin(name), folder / "answers.csv", np.random.default_rng(0)
    a_rater = len(answers(Experiment(protocol, 200, 1), rng))
    table = answers(Experiment(protocol, 200, ceil(ANSWERS / a_rater)), rng)
    texts = table["text_id"].factorize()[0]
    table = table.assign(
        **{"dataset": "films", "model": "bert", "labels": '["negative", "positive"]'},
        **{"confidence": rng.random(200)[texts], "seconds": rng.random(len(table)).round(3)},
        sitting=table["participant"],
    )
    write_csv(table.reindex(columns=list(ANSWER_COLUMNS)), file)
    (folder / "protocol.toml").write_text(builtin_text(name), "utf-8")
    cpu, wall = timed(OURS, "analyze", file, "--protocol", folder / "protocol.toml")
    print(f"{len(table):,} answers to {name}: {cpu:.1f} CPU s, {wall:.1f} wall s")
    return cpu


def factorial(folder: Path, more_factors: int = 0) -> float:
    """CPU seconds for a mixed 2 × 2 with two splits, and `more_factors` of three levels each.

    Ten comparisons are declared, and so have a figure.
    """
    design, file = mixed_design.MixedDesign(200, 40), folder / "answers.csv"
    table = design.answers(np.random.default_rng(0))
    declared = list(ENTRIES.values())[:10]
    protocol = mixed_design.protocol(by=["advice_right", "gold"], secondary=declared)
    keys = protocol.model_dump(mode="json", exclude_defaults=True)
    person, levels = table["participant"].str[1:].astype(int), np.array(["a", "b", "c"])
    for number in range(more_factors):
        keys["factors"][f"more{number}"] = {"levels": {level: {} for level in levels.tolist()}}
        table[f"factor:more{number}"] = levels[person // 4 // 3**number % 3]
    write_csv(table, file)
    (folder / "protocol.toml").write_text(tomli_w.dumps(keys), "utf-8")
    cpu, wall = timed(OURS, "analyze", file, "--protocol", folder / "protocol.toml")
    size = " × ".join(str(len(factor["levels"])) for factor in keys["factors"].values())
    print(f"{len(table):,} answers to a mixed {size}: {cpu:.1f} CPU s, {wall:.1f} wall s")
    return cpu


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
        slowest = max(experiment(name, Path(folder)) for name in BUILTIN[1:])
        mixed = factorial(Path(folder))
        factorial(Path(folder), more_factors=2)
    if cpu[900] >= LIMIT or cpu[90_000] > 10 * cpu[9_000]:
        raise SystemExit(f"Off target: under {LIMIT} s for 900, and no worse than linear")
    if slowest >= EXPERIMENT_LIMIT:
        raise SystemExit(f"Off target: under {EXPERIMENT_LIMIT} s for {ANSWERS:,} answers")
    if mixed >= FACTORIAL_LIMIT:
        raise SystemExit(f"Off target: under {FACTORIAL_LIMIT} s for the mixed 2 × 2")


if __name__ == "__main__":
    main()
