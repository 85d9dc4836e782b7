"""`pip install -r requirements.txt`, then `python manage.py`."""

import os
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest
import tomli_w

from protocols.version import VERSION
from tests.explain.tiny import save_tiny_model
from tests.studyapp.explaining.studies import labelled, sentences, write_table
from tests.studyapp.lab import MANAGE


@pytest.fixture
def manage(tmp_path):
    """Run manage.py in a new environment that has every package of this one but the project."""
    venv.create(home := tmp_path / "env", symlinks=True)
    (packages,) = home.glob("lib/*/site-packages")
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if "secondguess" not in path.name:
            (packages / path.name).symlink_to(path)
    ours = ("PYTHONPATH", "SECONDGUESS_", "DJANGO_")
    options = {"env": {k: v for k, v in os.environ.items() if not k.startswith(ours)}}
    options |= {"cwd": tmp_path, "capture_output": True, "text": True}
    look = [home / "bin/python", "-c", "import importlib.metadata as m; m.version('secondguess')"]
    assert "PackageNotFoundError" in subprocess.run(look, **options).stderr

    def run(*arguments):
        done = subprocess.run([home / "bin/python", MANAGE, *arguments], **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_it_knows_its_version(manage):
    assert manage("--version") == f"{VERSION}\n"


@pytest.mark.full
def test_a_study_goes_from_explain_to_archive(manage, tmp_path):
    model = save_tiny_model(tmp_path / "model", labels=["negative", "positive"])
    for seed, name in enumerate(["dev.csv", "test.csv"]):
        write_table(tmp_path / name, labelled(model, sentences(60, seed)))
    keys = {
        "study": {"hypothesis": "Highlights help."},
        "datasets": {
            "reviews": {"dev": "dev.csv", "test": "test.csv", "labels": ["negative", "positive"]}
        },
        "models": {"tiny": {"checkpoints": {"reviews": "model"}}},
        "explain": {"examples": 4, "methods": ["loo", "random"]},
        "design": {"raters": 2},
    }
    (tmp_path / "study.toml").write_text(tomli_w.dumps(keys))
    (tmp_path / "consent.md").write_text("# Consent\n\nYou may stop at any time.")
    for command in ("explain", "preregister", "rehearse", "analyze", "archive"):
        manage(command)
    for name in ("explanations.jsonl", "preregistration.html", "report/index.html"):
        assert VERSION in (tmp_path / name).read_text(encoding="utf-8")
