import subprocess
import sys

import pytest
import torch
from threadpoolctl import threadpool_limits

from explain import Explainer
from explain.methods.registry import SCORING
from tests.explain.games import REVIEW


@pytest.mark.parametrize("method", SCORING)
def test_a_result_depends_on_neither_earlier_work_nor_the_threads(tiny_folder, method):
    def explained(threads, texts):
        before = torch.get_num_threads()
        explainer = Explainer(tiny_folder())
        with threadpool_limits(threads):
            torch.set_num_threads(threads)
            found = [explainer.explain(text, method, samples=40, seed=3) for text in texts]
        torch.set_num_threads(before)
        return found[-1]

    assert explained(1, [REVIEW]) == explained(2, ["The cast is warm", REVIEW])


@pytest.mark.parametrize("method", ["ss", "lime", "random"])
def test_another_seed_gives_another_sample(tiny_folder, method):
    explainer = Explainer(tiny_folder())
    first, second = (explainer.explain(REVIEW, method, samples=20, seed=seed) for seed in (0, 1))
    assert first.scores != second.scores


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, explain; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "transformers", "sklearn", "scipy", "matplotlib"} & set(loaded)
