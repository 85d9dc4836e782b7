import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from transformers import AutoModel

from explain import Explainer
from tests.explain.tiny import save_tiny_model


@pytest.fixture
def folder(tiny_folder, tmp_path):
    return shutil.copytree(tiny_folder(), tmp_path / "model")


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_checkpoint_without_a_trained_head_is_refused(tiny_folder, folder):
    AutoModel.from_pretrained(tiny_folder()).save_pretrained(folder)
    with pytest.raises(ValueError, match="no trained classification head"):
        Explainer(folder)


@pytest.mark.parametrize(
    ("lost", "cause"),
    [("config.json", "no config.json"), ("tokenizer*", "no tokenizer"), ("model.*", "be loaded")],
)
def test_a_folder_that_lacks_a_file_is_refused(folder, lost, cause):
    for path in folder.glob(lost):
        path.unlink()
    with pytest.raises(ValueError, match=cause):
        Explainer(folder)


def test_damaged_weights_are_refused(folder):
    (folder / "model.safetensors").write_bytes(b"half a download")
    with pytest.raises(ValueError, match="cannot be loaded"):
        Explainer(folder)


def test_a_regression_model_of_several_outputs_is_refused(folder):
    edit_config(folder, problem_type="regression")
    with pytest.raises(ValueError, match="regression"):
        Explainer(folder)


def test_code_that_comes_with_a_model_is_never_run(folder):
    (folder / "custom.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    edit_config(folder, model_type="custom", auto_map={"AutoConfig": "custom.Config"})
    with pytest.raises(ValueError, match="custom code"):
        Explainer(folder)
    assert not (folder / "ran").exists()


def test_the_revision_follows_the_weights_and_not_the_place(tiny_folder, folder, tmp_path):
    original, moved = (Explainer(each).provenance for each in (tiny_folder(), folder))
    retrained = Explainer(save_tiny_model(tmp_path / "other", seed=1)).provenance
    assert original["model"]["revision"] == moved["model"]["revision"]
    assert original["model"]["revision"] != retrained["model"]["revision"]
    assert str(tmp_path) not in json.dumps(moved)


def test_a_device_that_is_not_there_is_refused(tiny_folder):
    with pytest.raises(ValueError, match=r"'cuda:99' is not available.*cpu"):
        Explainer(tiny_folder(), device="cuda:99")


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        if "unknown" in self.path:
            self.send_error(404)


TRY_MODELS = """
from explain import Explainer
for name in ["someone/unknown", "someone/unreachable", "./no/such/folder"]:
    try:
        Explainer(name)
    except ValueError as error:
        print(error)
"""


@pytest.mark.full
def test_an_unknown_model_and_a_dead_network_are_told_apart(tmp_path):
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "NO_PROXY": "127.0.0.1"}
        settings |= {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "0"}
        output = subprocess.check_output(
            [sys.executable, "-c", TRY_MODELS], env=os.environ | settings, text=True, timeout=120
        )
        hub.shutdown()
    unknown, unreachable, missing = output.splitlines()
    assert "check the spelling" in unknown
    assert "cannot be reached" in unreachable
    assert "check the path" in missing
