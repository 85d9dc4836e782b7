"""Print the table of docs/faithfulness.md: every method, on reviews that people marked.

Run as `python -m benchmarks.faithfulness FILE`. FILE has the columns text, label (1 is positive)
and rationale.
"""

import argparse
from time import process_time

import pandas as pd
import torch

from benchmarks.explainers.inputs import DISTILBERT
from explain import Explainer, plausibility
from explain.methods.registry import SCORING

REVIEWS = 20
# Far below the defaults, at which these two would take an hour.
SAMPLES = {"ss": 10, "lime": 300}
MEASURES = ["comprehensiveness", "sufficiency", "auprc", "f1", "seconds"]


def measure(explainer: Explainer, method: str, text: str, label: int, rationale: str) -> dict:
    everything = len(explainer.words(text)), 0
    start = process_time()
    found = explainer.explain(text, method, samples=SAMPLES.get(method), counts=everything)
    row = {"seconds": process_time() - start, "steps": found.provenance.get("steps")}
    row |= {"warned": bool(found.warning), **explainer.faithfulness(found)._asdict()}
    if found.predicted_label == found.labels[label]:
        row |= plausibility(found, explainer.marked(text, rationale))._asdict()
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    table = pd.read_csv(parser.parse_args().file)
    shortest = table.text.str.split().str.len().sort_values(kind="stable").index[:REVIEWS]
    reviews = table.loc[shortest, ["text", "label", "rationale"]].to_numpy()
    explainer = DISTILBERT.explainer()
    assert explainer.methods == list(SCORING)
    print(f"{torch.cpu.get_capabilities()['cpu_name']}; threads: {torch.get_num_threads()}")
    for method in SCORING:
        rows = pd.DataFrame([measure(explainer, method, *review) for review in reviews])
        cells = [f"{rows[name].mean():.3f} ± {rows[name].sem():.3f}" for name in MEASURES[:-1]]
        print(f"| `{method}` | {' | '.join(cells)} | {rows.seconds.mean():.2f} |", flush=True)
        if rows.steps.notna().any():
            print(f"Steps: {rows.steps.value_counts().to_dict()}; unmet: {rows.warned.sum()}")
    print(f"Plausibility is of the {rows.auprc.count()} reviews that the model gets right.")


if __name__ == "__main__":
    main()
