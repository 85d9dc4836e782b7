"""Print the tables of docs/speed.md."""

import os
import sys
from importlib.metadata import version

import torch

from benchmarks.explainers.inputs import DISTILBERT, bert_base
from benchmarks.explainers.peers import SHAPIQ
from benchmarks.explainers.speed import Speed, measure_prompted
from benchmarks.explainers.tables import Tables

INSTRUCTIONS = ("avx2", "avx512_f", "avx512_vnni", "avx512_bf16", "amx_bf16", "amx_int8")


def main() -> None:
    if not os.environ.get("SECONDGUESS_TEST_DATA"):
        sys.exit("Set SECONDGUESS_TEST_DATA to a folder with IMDB reviews: see docs/speed.md.")
    names = ("torch", "transformers", "captum", "shap", "lime")
    libraries = ", ".join(f"{name} {version(name)}" for name in names)
    cpu = torch.cpu.get_capabilities()
    instructions = ", ".join(name for name in INSTRUCTIONS if cpu.get(name))
    print(f"{cpu['cpu_name']} ({instructions}); threads: {torch.get_num_threads()}.")
    print(f"{libraries}, shapiq {SHAPIQ}.\n", flush=True)
    tables = Tables()
    for model in (DISTILBERT, bert_base()):
        with Speed(model, tables) as speed:
            speed.measure()
    measure_prompted(tables)
    print(tables)


if __name__ == "__main__":
    main()
