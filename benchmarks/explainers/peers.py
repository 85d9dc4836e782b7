"""captum, shap, shapiq and lime on the same task: the confidence left when words are deleted."""

import json
import os
import subprocess
from collections.abc import Callable
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import shap
import torch
from captum.attr import FeatureAblation, ShapleyValueSampling
from lime.lime_text import LimeTextExplainer

from benchmarks.explainers.inputs import CACHE, note

Predict = Callable[[list[str]], np.ndarray]
SHAPIQ = "1.8.0"


def captum_shapley(predict: Predict, text: str, permutations: int) -> np.ndarray:
    return _captum(ShapleyValueSampling, predict, text, n_samples=permutations)


def captum_ablation(predict: Predict, text: str) -> np.ndarray:
    return _captum(FeatureAblation, predict, text)


def kernel_shap(predict: Predict, text: str, evaluations: int) -> np.ndarray:
    words = len(text.split())
    np.random.seed(0)
    explainer = shap.KernelExplainer(_confidence(predict, text), np.zeros((1, words)))
    # By default shap would set all but ten scores to zero.
    return explainer.shap_values(np.ones(words), nsamples=evaluations, l1_reg=False, silent=True)


def oddshap(predict: Predict, text: str, budget: int, seed: int) -> np.ndarray:
    arguments = map(str, (len(text.split()), budget, seed))
    command = [_shapiq_python(), "-P", Path(__file__).with_name("oddshap.py"), *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        assert run.stdout
        values = _confidence(predict, text)(np.array(json.loads(run.stdout.readline())))
        return np.array(json.loads(run.communicate(json.dumps(values.tolist()))[0]))


def _shapiq_python() -> str:
    folder = CACHE / f"shapiq-{SHAPIQ}"
    if not (folder / "installed").exists():
        note("installing shapiq")
        python = os.environ.get("SHAPIQ_PYTHON", "python3.12")
        subprocess.run([python, "-m", "venv", folder], check=True)
        # Without LightGBM, OddSHAP falls back on one tree, which is not its paper's setting.
        install = ["-m", "pip", "install", "--quiet", f"shapiq=={SHAPIQ}", "lightgbm"]
        subprocess.run([folder / "bin" / "python", *install], check=True)
        (folder / "installed").touch()
    return str(folder / "bin" / "python")


def lime_package(predict: Predict, text: str, seed: int = 0, num_features: int = 10) -> np.ndarray:
    explainer = LimeTextExplainer(
        bow=False, mask_string="", split_expression=str.split, random_state=seed
    )
    label = int(predict([text]).argmax())
    found = explainer.explain_instance(text, predict, labels=[label], num_features=num_features)
    scores = np.zeros(len(text.split()))
    for word, score in found.as_map()[label]:
        scores[word] = score
    return scores


def _captum(method: Any, predict: Predict, text: str, **options: int) -> np.ndarray:
    confidence, words = _confidence(predict, text), len(text.split())
    attribution = method(lambda kept: torch.tensor(confidence(kept))).attribute(
        torch.ones(1, words), perturbations_per_eval=words, **options
    )
    return attribution[0].numpy()


def _confidence(predict: Predict, text: str) -> Callable[[Any], np.ndarray]:
    words, label = text.split(), predict([text]).argmax()
    return lambda kept: predict([" ".join(compress(words, row)) for row in kept.tolist()])[:, label]
