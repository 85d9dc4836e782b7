"""captum, shap and lime on the same task: the confidence left when words are deleted."""

from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np
import shap
import torch
from captum.attr import FeatureAblation, ShapleyValueSampling
from lime.lime_text import LimeTextExplainer

Predict = Callable[[list[str]], np.ndarray]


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
