"""Whole studies on a stand-in host. test_a_real_debian_host.py has real ssh, systemd and HTTPS."""

import subprocess
import zipfile
from unittest.mock import patch

import pytest

from studyapp.errors import StudyError
from studyapp.hosting.digest import digest_of
from studyapp.hosting.on_host.tasks import pack
from studyapp.hosting.record import HomeCopy, read_host
from studyapp.hosting.remote import Remote
from studyapp.hosting.removing import erase, remove
from tests.studyapp.hosting.stand_in import CADDYFILE
from tests.studyapp.lab import FOUR_SITTINGS
from tests.studyapp.tab import Tab


def deploy(lab):
    lab.url = f"http://localhost:{lab.port}/lab/study"
    place = ("--behind-proxy", lab.url, "--listen", f"127.0.0.1:{lab.port}")
    return lab.run("deploy", "ada@box", *place, "--yes")


def take_part(lab, name):
    return Tab(over_http=True).open(f"{lab.url}/start/?participant={name}").finish()


def test_a_connection_lost_during_pay_pays_nobody_twice(new_lab, host):
    lab = new_lab("prolific", design=FOUR_SITTINGS, pay={"bonus": 0.25}).publish()
    people = [tab.worker.id for tab in lab.complete("ann", "bo")]
    host.adopt(lab)
    host.cut("taken")
    assert "nobody is paid twice" in lab.fails("pay", "--yes")
    assert "Nothing is due" in lab.run("pay", "--yes")
    assert sorted((p.worker, p.amount) for p in lab.sandbox.payments) == [
        (person, cents) for person in sorted(people) for cents in (25, 60)
    ]
    assert not list(lab.folder.glob("study.sqlite3*"))


def test_a_study_is_erased_only_if_its_copy_matches_the_host(new_lab, host):
    lab = new_lab().publish()
    lab.run("close")
    copy = HomeCopy(**pack(lab.folder))
    record = host.adopt(lab)
    (there,) = host.folders

    def bring_home(digest_on_host):
        host.write("opt/secondguess/studies/mine/run", f"#!/bin/sh\necho {digest_on_host}")
        record.home_copy = copy
        remove(Remote(lab.folder, record, print, print))

    with pytest.raises(StudyError, match=r"changed on the host.*Nothing was erased"):
        bring_home("another")
    whole = (backup := lab.folder / "backups" / copy.name).read_bytes()
    with zipfile.ZipFile(backup, "w") as zipped:
        zipped.writestr("study.sqlite3", b"")
    with pytest.raises(StudyError, match=r"does not match.*Nothing was erased"):
        bring_home(copy.digest)
    backup.write_bytes(whole)
    bring_home(on_host := digest_of(there / "study.sqlite3"))
    assert not there.exists() and digest_of(lab.folder / "study.sqlite3") == on_host


def test_a_host_that_has_lost_its_database_keeps_its_backups(new_lab):
    lab = new_lab()
    (daily := lab.folder / "backups/daily").mkdir(parents=True)
    for day in ("2026-12-28", "2026-12-29"):
        (daily / f"{day}.zip").touch()
    with pytest.raises(StudyError, match=r"stays on the host.*restore backups/daily/2026-12-29"):
        pack(lab.folder)


@pytest.mark.full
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


@pytest.mark.full
def test_two_studies_share_a_name_and_leave_another_site_alone(new_lab, host, program, monkeypatch):
    monkeypatch.setattr("studyapp.hosting.address.resolved", lambda name: {"127.0.0.1"})
    monkeypatch.setattr("studyapp.hosting.deploying.lasting_fault", lambda *_: None)
    monkeypatch.setenv("PROLIFIC_API_TOKEN", secret := "it's a $secret")
    program("caddy")
    # This is about the scripts alone, so no study is sent or served.
    host.write("no-python", "")
    monkeypatch.setattr(Remote, "run", lambda *_: {"design": "", "probe": ""})
    monkeypatch.setenv("SECONDGUESS_API_KEY", key := "key=`1`")
    monkeypatch.setenv("SECONDGUESS_API_HOST", "models.example.org")
    served = {"endpoint": "https://models.example.org/v1", "served_as": "small"}
    pilot = new_lab("prolific", models={"helper": served})
    monkeypatch.setattr("studyapp.hosting.survey.FIRST_PORT", pilot.port)

    # Without braces, this site would swallow whatever is added to the file.
    host.write("etc/caddy/Caddyfile", braceless := "other.example.org\nrespond mine")
    assert "left as they were" in pilot.fails("deploy", "root@study.example.org", "--yes")
    assert host.read("etc/caddy/Caddyfile") == braceless
    assert "did not finish" in pilot.fails("status")
    host.write("etc/caddy/Caddyfile", CADDYFILE)
    printed = pilot.run("deploy", "--yes")
    assert "served at https://study.example.org." in printed and key not in printed
    # A variable that this laptop lacks keeps its value, and the key's host goes with the key.
    monkeypatch.delenv("PROLIFIC_API_TOKEN")
    monkeypatch.delenv("SECONDGUESS_API_HOST")
    assert "SECONDGUESS_API_HOST=models.example.org" in host.read(
        f"etc/secondguess/{read_host(pilot.folder).name}.env"
    )
    pilot.run("deploy", "--yes")
    (secrets,) = host.root.glob("etc/secondguess/*")
    assert secrets.stat().st_mode & 0o007 == 0 and "secret'" not in host.read("command-lines")
    script = f'. {secrets} && echo "$PROLIFIC_API_TOKEN|$SECONDGUESS_API_KEY|$SECONDGUESS_API_HOST"'
    assert subprocess.check_output(["sh", "-c", script], text=True) == f"{secret}|{key}|\n"

    main = new_lab()
    main.run("deploy", "root@study.example.org", "--yes")
    name = read_host(main.folder).name
    assert host.read(f"etc/secondguess/{name}.env") == ""
    assert f'"https://study.example.org/{name}"' in (main.folder / "study.toml").read_text()
    adapt = ["caddy", "adapt", "--config", host.root / "etc/caddy/Caddyfile"]
    routes = subprocess.check_output(adapt, text=True, stderr=subprocess.DEVNULL)
    assert routes.index(f'"/{name}/*"') < routes.index(f"127.0.0.1:{pilot.port}")
    assert '"mine"' in routes and len(list(host.root.glob("users/*"))) == 2

    erase(Remote(main.folder, read_host(main.folder), print, print), digest="")
    assert name not in host.read("etc/caddy/secondguess.caddy")
    assert [folder.name for folder in host.folders] == [read_host(pilot.folder).name]
