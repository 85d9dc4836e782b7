import pytest
import torch

from explain import Explainer
from explain.classifiers.devices import has_bf16
from tests.explain.networks import TEXT


def test_explaining_and_training_fall_back_to_fp32(tiny_folder, monkeypatch):
    expected = Explainer(tiny_folder(), precision="fp32").explain(TEXT, "loo").scores
    for name in ("avx2", "avx512_bf16", "amx_tile", "vnni"):
        monkeypatch.delattr(torch.cpu, f"_is_{name}_supported")
    with pytest.warns(UserWarning, match="does not tell whether the CPU has"):
        found = Explainer(tiny_folder(), device="cpu").explain(TEXT, "loo")
        assert not has_bf16(torch.device("cpu"))
    assert found.provenance["model"]["precision"] == "fp32"
    assert found.scores == pytest.approx(expected, abs=1e-5)
