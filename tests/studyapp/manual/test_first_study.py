"""A newcomer's path: the wheel, installed outside the checkout, and the manual's own commands."""

import csv
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from contextlib import ExitStack
from pathlib import Path
from xml.etree import ElementTree

import pytest
import tomli_w

from explain import write_records
from studyapp.cli import COMMANDS
from tests.explain.tiny import save_tiny_model
from tests.studyapp import made_up
from tests.studyapp.explaining.studies import labelled, sentences, write_table
from tests.studyapp.lab import free_port
from tests.studyapp.tab import Tab

ROOT = Path(__file__).parents[3]
PACKAGES = ["analysis", "explain", "hits", "protocols", "studyapp"]
PASSWORD = "a long password"
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("SECONDGUESS_")}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    return [shlex.split(line, comments=True) for line in lines]


@pytest.fixture
def installed(tmp_path):
    """The wheel's command, in a new environment that borrows only the dependencies of this one."""
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "wheel", *offline, "--wheel-dir", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    files = (path for name in PACKAGES for path in (ROOT / name).rglob("*") if path.is_file())
    sources = {path.relative_to(ROOT).as_posix() for path in files if path.suffix != ".pyc"}
    pins = {"secondguess_pins/requirements.txt", "secondguess_pins/requirements-server.txt"}
    with zipfile.ZipFile(wheel) as zipped:
        assert {name for name in zipped.namelist() if ".dist-info/" not in name} == sources | pins

    home = tmp_path / "env"
    venv.create(home, symlinks=True)
    subprocess.run([*pip, "--python", home, "install", *offline, wheel], check=True)
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return home / "bin/secondguess"


def bring_your_own(folder, url):
    """Three classes, as on the page, and few enough texts to be quick."""
    model = save_tiny_model(folder / "path/to/model", labels=["negative", "neutral", "positive"])
    for seed, name in enumerate(["dev.csv", "test.csv"]):
        rows = labelled(model, sentences(80, seed))
        write_table(folder / name, [(text, label % 3) for text, label in rows])
    keys = tomllib.loads((folder / "study.toml").read_text())
    material, hypothesis = map(tomllib.loads, blocks("docs/first-study.md", "toml"))
    keys |= material
    keys["study"] |= hypothesis
    keys["explain"]["examples"], keys["design"]["raters"], keys["recruit"]["url"] = 4, 2, url
    (folder / "study.toml").write_text(tomli_w.dumps(keys))
    shadow_the_packages(folder)


def shadow_the_packages(folder):
    for name in PACKAGES:
        (folder / f"{name}.py").write_text("raise SystemExit('a script of my own ran')")


def test_an_installed_wheel_rehearses_a_study_beside_scripts_of_its_own_names(installed, tmp_path):
    folder = tmp_path / "study"
    options = {"env": ENVIRONMENT, "check": True, "capture_output": True}
    subprocess.run([installed, "init", folder, "--preset", "demo"], **options)
    write_records(folder / "explanations.jsonl", made_up.records(1, methods=["loo"]))
    shadow_the_packages(folder)
    keys = (folder / "study.toml").read_text("utf-8")
    (folder / "study.toml").write_text(keys.replace("[study]", '[study]\nlanguage = "ja"'), "utf-8")
    subprocess.run([installed, "rehearse"], cwd=folder, **options)
    with (folder / "annotations.csv").open(newline="") as file:
        assert [row["simulated"] for row in csv.DictReader(file)] == ["true"] * 5


@pytest.mark.full
@pytest.mark.long
def test_the_first_study_runs_as_written_from_an_installed_wheel(installed, tmp_path):
    folder, url, printed = tmp_path, f"http://127.0.0.1:{free_port()}", {}
    options = {"env": ENVIRONMENT, "text": True, "stdout": subprocess.PIPE}
    with ExitStack() as stack:
        for program, *arguments in commands("docs/first-study.md"):
            if program == "cd":
                bring_your_own(folder := folder / arguments[0], url)
                continue
            assert program == "secondguess"
            if arguments == ["serve"]:
                server = subprocess.Popen([installed, "serve"], cwd=folder, **options)
                stack.enter_context(server)
                stack.callback(server.kill)
                assert server.stdout.readline().startswith("Serving")
                continue
            run = [installed, *arguments]
            done = subprocess.run(run, cwd=folder, check=True, input=PASSWORD, **options)
            printed.setdefault(arguments[0], []).append(done.stdout)
            if arguments == ["publish", "--yes"]:
                Tab(over_http=True).open(f"{url}/start/?participant=me").finish()
            if arguments == ["password"]:
                tab = Tab(over_http=True).open(f"{url}/dashboard/")
                tab.open(tab.url, tab.hidden | {"password": PASSWORD})
                found = tab.session.get(f"{url}/dashboard/participants/?q=me").text

    assert ["simulated" in each.lower() for each in printed["analyze"]] == [True, False]
    assert "Still owed" in found and "$1.20" in found
    assert "1 participant " in printed["archive"][0]
    assert re.search(r"me +\$1\.20", printed["pay"][0])
    with (folder / "annotations.csv").open(newline="") as file:
        rows = [(row["simulated"], row["labels"]) for row in csv.DictReader(file)]
    assert rows == [("false", '["negative", "neutral", "positive"]')] * 4


def test_the_readmes_commands_exist_and_its_picture_follows_the_first_study():
    install, *others = commands("README.md")
    assert install == commands("docs/installing.md")[0]
    for command in others:
        if command[0] == "secondguess":
            assert command[1] in COMMANDS
        else:
            assert command[0] == "make"
            subprocess.run([*command, "--dry-run"], cwd=ROOT, check=True, capture_output=True)
    labels = ElementTree.parse(ROOT / "docs/data-flow.svg").iterfind("*[@class='command']/{*}text")
    pictured = {label.text for label in labels}
    assert {"archive"} < pictured <= {command[1] for command in commands("docs/first-study.md")}
