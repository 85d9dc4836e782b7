"""The server's install of docs/deployment.md: for real, and with other packages hidden."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, requires

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from studyapp.cli import COMMANDS
from tests.studyapp.lab import FOUR_SITTINGS, MANAGE
from tests.studyapp.tab import Tab

ROOT = MANAGE.parent
LISTED = re.findall(r"^\w\S*", (ROOT / "requirements-server.txt").read_text(), re.M)
SERVERS_COMMANDS = list(COMMANDS)[list(COMMANDS).index("serve") :]
MOST_BYTES = 530_000_000
ADVICE = "which is not installed. A server's small install"

#: Analyzes, imports all that a server's commands import, and then tries a command that needs more.
WITH_PACKAGES_HIDDEN = """
import ast, inspect, os, sys
from importlib import import_module
from importlib.machinery import PathFinder

hidden, find_spec = os.environ["HIDDEN"].split(), PathFinder.find_spec
PathFinder.find_spec = lambda name, *more: None if name in hidden else find_spec(name, *more)
from studyapp.cli import main

for sys.argv[1:] in (["export"], ["analyze"]):
    main()
for name in os.environ["COMMANDS"].split():
    source = inspect.getsource(import_module(f"studyapp.management.commands.{name}"))
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            import_module(node.module)
import_module("studyapp.urls")
sys.argv[1:] = ["demo"]
main()
"""


def size(folder):
    return 1024 * int(subprocess.check_output(["du", "-sk", folder]).split()[0])


def with_dependencies(names):
    found, waiting = set(), list(names)
    while waiting:
        if (name := canonicalize_name(waiting.pop())) not in found:
            found.add(name)
            needed = map(Requirement, requires(name) or [])
            waiting += [r.name for r in needed if not r.marker or r.marker.evaluate({"extra": ""})]
    return found


def test_the_server_needs_nothing_that_the_full_install_lacks():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    everything = with_dependencies(Requirement(each).name for each in project["dependencies"])
    assert set(LISTED) <= everything
    assert {"torch", "transformers"} <= everything - with_dependencies(LISTED)


def test_a_servers_commands_need_only_its_packages_and_others_say_what_to_install(new_lab):
    lab = new_lab(design=FOUR_SITTINGS).publish()
    lab.complete("p1", "p2", "p3")
    kept = with_dependencies(LISTED) | {"secondguess"}
    hidden = [
        module
        for module, owners in packages_distributions().items()
        if not kept & set(map(canonicalize_name, owners)) and module != "__pycache__"
    ]
    assert {"torch", "sklearn", "pyarrow", "icu4py"} <= set(hidden)
    environment = {"HIDDEN": " ".join(hidden), "COMMANDS": " ".join(SERVERS_COMMANDS)}
    environment |= {"SECONDGUESS_STUDY": str(lab.folder), "PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, "-c", WITH_PACKAGES_HIDDEN],
        env=os.environ | environment,
        cwd=lab.folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    assert done.stderr.splitlines()[-1].startswith("`secondguess demo` needs `")
    assert ADVICE in done.stderr
    assert len(lab.table("report/accuracy.csv")) > 0


@pytest.mark.full
@pytest.mark.long
def test_the_manuals_steps_make_a_small_install_that_runs_a_study(new_lab, tmp_path, monkeypatch):
    """Unlike any other test, it downloads from pip's index."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    host = tmp_path / "host"
    shutil.copytree(ROOT, host, ignore=shutil.ignore_patterns(".*", "__pycache__", "demo"))
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)
    (steps,) = [block for block in blocks if "requirements-server.txt" in block]
    subprocess.run(["sh", "-ec", steps.replace("python3", sys.executable, 1)], cwd=host, check=True)

    print(f"The small install takes {size(host / '.venv') / 1e6:.0f} MB.")
    lab, ran = new_lab("prolific", design=FOUR_SITTINGS), set()

    def start(*arguments):
        ran.add(arguments[0])
        pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE) | {"stderr": subprocess.STDOUT}
        command = [host / ".venv/bin/secondguess", *map(str, arguments), "--study", lab.folder]
        return subprocess.Popen(command, cwd=tmp_path, text=True, start_new_session=True, **pipes)

    def run(*arguments, status=0):
        process = start(*arguments)
        printed = process.communicate("a long password\n")[0]
        assert process.returncode == status and "Traceback" not in printed, printed
        return printed

    lab.server = start("serve", "--port", lab.port)
    assert lab.server.stdout.readline().startswith("Serving")
    run("publish", "--yes")
    run("password")
    people = lab.complete("p1", "p2", "p3", "p4")
    tab = Tab(over_http=True).open(f"{lab.url}/dashboard/")
    assert "8 of 8" in tab.open(tab.url, tab.hidden | {"password": "a long password"}).text
    assert tab.session.get(f"{lab.url}/dashboard/annotations.csv").text.count("\n") == 9
    run("sync")
    assert "4 of 4 filled" in run("status")
    run("close")
    run("pay", "--yes")
    assert len(lab.payments()) == 4
    row = f"{people[0].submission},{people[0].worker.id},APPROVED"
    (tmp_path / "results.csv").write_text(f"Submission id,Participant id,Status\n{row}\n")
    run("import_results", tmp_path / "results.csv")
    run("export")
    run("analyze")
    lab.run("analyze", "--out", tmp_path / "by-the-full-install")
    tables = sorted((tmp_path / "by-the-full-install").glob("*.csv"))
    assert len(tables) > 4
    for table in tables:
        assert (lab.folder / "report" / table.name).read_text() == table.read_text()
    for name in sorted({"archive"} & set(COMMANDS)):
        run(name)
    run("backup", tmp_path / "backup.zip")
    lab.kill()
    lab.close()
    run("forget", people[0].worker.id, "--yes")
    assert "3 of 4 filled" in run("status")
    run("restore", tmp_path / "backup.zip", "--yes")
    assert "4 of 4 filled" in run("status")
    assert set(SERVERS_COMMANDS) - ran <= {"preregister", "deploy"}
    assert ADVICE in run("demo", status=1)

    print(f"With the bytecode that a study leaves, it takes {size(host / '.venv') / 1e6:.0f} MB.")
    assert size(host / ".venv") < MOST_BYTES
