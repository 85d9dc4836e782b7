"""Whole studies on a stand-in host. test_a_real_debian_host.py has real ssh, systemd and HTTPS."""

import subprocess
from unittest.mock import patch

import pytest

from studyapp.hosting.record import read_host
from studyapp.hosting.remote import Remote
from studyapp.hosting.removing import erase
from tests.studyapp.hosting.stand_in import CADDYFILE
from tests.studyapp.lab import FOUR_SITTINGS
from tests.studyapp.tab import Tab


def deploy(lab):
    lab.url = f"http://localhost:{lab.port}/lab/study"
    place = ("--behind-proxy", lab.url, "--listen", f"127.0.0.1:{lab.port}")
    return lab.run("deploy", "ada@box", *place, "--yes")


def take_part(lab, name):
    return Tab(over_http=True).open(f"{lab.url}/start/?participant={name}").finish()


@pytest.mark.long
def test_a_study_moves_to_a_host_is_worked_on_from_the_laptop_and_comes_home(
    new_lab, host, tmp_path
):
    lab = new_lab(design=FOUR_SITTINGS, recruit={"open": True}).publish()
    lab.complete("early-bird")
    assert "with 1 participant, moves to the host" in deploy(lab)
    record = lab.folder / ".host"
    assert record.stat().st_mode & 0o077 == 0 and ".host" in (lab.folder / ".gitignore").read_text()
    assert "ada@box" not in (lab.folder / "study.toml").read_text()
    assert "its server and database are on its host" in lab.fails("serve")
    token = take_part(lab, "night-owl").url.split("/")[-2]

    # A slip in study.toml stops neither `close` nor, later, the host's server.
    toml = (lab.folder / "study.toml").read_text()
    (lab.folder / "study.toml").write_text(toml + "[pay")
    assert "your edits stay on this machine" in lab.run("close")
    (lab.folder / "study.toml").write_text(toml + "[pay]\nbonus = 0.25\n")
    assert "owes $1.20" in lab.fails("deploy", "--remove", "--yes")

    host.cut("taken")
    assert "nobody is paid twice" in lab.fails("pay", "--yes")
    assert not (lab.folder / "payments.csv").exists()
    assert f"Batch 1 is the last in {lab.folder / 'payments.csv'}" in lab.run("pay", "--yes")
    paid = [(row["participant"], row["amount"]) for row in lab.table("payments.csv")]
    assert paid == [("early-bird", "0.85"), ("night-owl", "0.85")]

    assert "2 people" in lab.run("init", tmp_path / "main", "--from", lab.folder)
    assert not (tmp_path / "main/.host").exists()

    saved = tmp_path / "elsewhere.zip"
    assert f"Wrote {saved}." in lab.run("backup", saved)
    assert saved.stat().st_mode & 0o077 == 0
    assert len(lab.exported()) == 4
    lab.run("forget", "night-owl", "--yes")
    assert len(lab.table("annotations.csv")) == 2
    assert "night-owl" not in (lab.folder / "payments.csv").read_text()
    lab.run("restore", saved, "--yes")
    assert not list(lab.folder.glob("study.sqlite3*"))
    for private in ("night-owl", token):
        assert private not in host.read("command-lines") + host.read("journal")

    # A copy that differs from the host's database erases nothing.
    with patch("studyapp.hosting.removing.digest_of", return_value="another"):
        assert "Nothing was erased" in lab.fails("deploy", "--remove", "--yes")
    assert Tab(over_http=True).open(f"{lab.url}/health/").status == 200
    host.cut("begun", after_connections=1)
    assert "safe to run the same command" in lab.fails("deploy", "--remove", "--yes")
    assert "on its way home" in lab.fails("status")
    assert "The study is home" in lab.run("deploy", "--remove", "--yes")
    left = [path.name for path in host.root.rglob("*") if "secondguess" in path.name]
    assert left == ["secondguess.lock"] and not list(host.root.glob("users/*"))
    assert not record.exists()
    assert len(lab.exported()) == 4 and "Nothing is due" in lab.run("pay")


def test_two_studies_share_a_name_and_leave_another_site_alone(new_lab, host, program, monkeypatch):
    monkeypatch.setattr("studyapp.hosting.address.resolved", lambda name: {"127.0.0.1"})
    monkeypatch.setattr("studyapp.hosting.deploying.lasting_fault", lambda *_: None)
    monkeypatch.setenv("PROLIFIC_API_TOKEN", secret := "it's a $secret")
    program("caddy")
    # This is about the scripts alone, so no study is sent or served.
    host.write("no-python", "")
    monkeypatch.setattr(Remote, "run", lambda *_: {"design": "", "probe": ""})
    pilot = new_lab("prolific")
    monkeypatch.setattr("studyapp.hosting.survey.FIRST_PORT", pilot.port)

    # Without braces, this site would swallow whatever is added to the file.
    host.write("etc/caddy/Caddyfile", braceless := "other.example.org\nrespond mine")
    assert "left as they were" in pilot.fails("deploy", "root@study.example.org", "--yes")
    assert host.read("etc/caddy/Caddyfile") == braceless
    assert "did not finish" in pilot.fails("status")
    host.write("etc/caddy/Caddyfile", CADDYFILE)
    assert "served at https://study.example.org." in pilot.run("deploy", "--yes")
    (secrets,) = host.root.glob("etc/secondguess/*")
    assert secrets.stat().st_mode & 0o007 == 0 and "secret'" not in host.read("command-lines")
    script = f'. {secrets} && echo "$PROLIFIC_API_TOKEN"'
    assert subprocess.check_output(["sh", "-c", script], text=True) == f"{secret}\n"

    main = new_lab()
    main.run("deploy", "root@study.example.org", "--yes")
    name = read_host(main.folder).name
    assert f'"https://study.example.org/{name}"' in (main.folder / "study.toml").read_text()
    adapt = ["caddy", "adapt", "--config", host.root / "etc/caddy/Caddyfile"]
    routes = subprocess.check_output(adapt, text=True, stderr=subprocess.DEVNULL)
    assert routes.index(f'"/{name}/*"') < routes.index(f"127.0.0.1:{pilot.port}")
    assert '"mine"' in routes and len(list(host.root.glob("users/*"))) == 2

    erase(Remote(main.folder, read_host(main.folder), print, print), digest="")
    assert name not in host.read("etc/caddy/secondguess.caddy")
    assert [folder.name for folder in host.folders] == [read_host(pilot.folder).name]
