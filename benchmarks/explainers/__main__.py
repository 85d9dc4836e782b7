"""Print the tables of docs/speed.md."""

import os
import sys
from collections.abc import Iterable
from importlib.metadata import version

import torch

from benchmarks.explainers.accuracy import accuracy_rows
from benchmarks.explainers.inputs import DISTILBERT, bert_base
from benchmarks.explainers.memory import memory_rows
from benchmarks.explainers.speed import HEADER, Speed


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n| {' | '.join(header)} |\n{'| --- ' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def main() -> None:
    if not os.environ.get("SECONDGUESS_TEST_DATA"):
        sys.exit("Set SECONDGUESS_TEST_DATA to a folder with IMDB reviews: see docs/speed.md.")
    names = ("torch", "transformers", "captum", "shap", "lime")
    libraries = ", ".join(f"{name} {version(name)}" for name in names)
    processor = torch.cpu.get_capabilities()["cpu_name"]
    print(f"{processor}; threads: {torch.get_num_threads()}; {libraries}.")
    print_table(HEADER, (row for model in (DISTILBERT, bert_base()) for row in Speed(model).rows()))
    print_table(["Check", "Measured", "Target"], accuracy_rows() + memory_rows())


if __name__ == "__main__":
    main()
