"""A pilot and a main study over real ssh, on a Debian that the test makes and boots.

It needs root, and downloads from this machine's own sources for apt and pip.
"""

import os
import shutil
import signal
import socket
import threading
import time
import zipfile
from contextlib import contextmanager, suppress

import pytest
import requests
import tomli_w

from explain import write_records
from hits.sandbox import Sandbox, Worker
from studyapp.hosting.record import read_host
from tests.studyapp import made_up
from tests.studyapp.hosting.debian_root import (
    ADDRESS,
    NAME,
    OTHER_SITE,
    PROXY,
    DebianRoot,
    eventually,
    listens,
)
from tests.studyapp.hosting.wheel import unpacked_wheel
from tests.studyapp.lab import FOUR_SITTINGS
from tests.studyapp.tab import Tab

pytestmark = [pytest.mark.full, pytest.mark.long]
TOKEN, PASSWORD = "token-b7e1c0ffee5eed", "a long password 41d8"


@pytest.fixture
def debian(tmp_path, monkeypatch):
    needed = ("debootstrap", "pebble", "systemd-nspawn", "ssh", "openssl", "unshare")
    if not all(map(shutil.which, needed)) or os.geteuid():
        pytest.skip("needs root, and: apt-get install debootstrap pebble systemd-container")
    look_up = socket.getaddrinfo
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda name, *more, **keys: look_up(
            ADDRESS if name in (NAME, OTHER_SITE, PROXY) else name, *more, **keys
        ),
    )
    debian = DebianRoot(tmp_path)
    debian.build()
    with debian.authority():
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(debian.trusted))
        monkeypatch.setenv("PROLIFIC_API_TOKEN", TOKEN)
        debian.boot()
        try:
            yield debian
        finally:
            debian.shut_down()
    shutil.rmtree(debian.root)


class Laptop:
    def __init__(self, debian, folder):
        self.debian, self.folder = debian, folder

    def __call__(self, *arguments, status=0, typed="", **options):
        began, process = time.monotonic(), self.debian.start(self.folder, *arguments, **options)
        printed = process.communicate(typed)[0]
        print("$ secondguess", *arguments, f"  # {time.monotonic() - began:.0f} s\n{printed}")
        assert process.returncode == status and "Traceback" not in printed, printed
        return printed

    def kill_at(self, words, *arguments, seconds_later=2):
        with self.debian.start(self.folder, *arguments) as process:
            assert any(words in line for line in process.stdout)
            time.sleep(seconds_later)
            os.killpg(process.pid, signal.SIGKILL)

    @property
    def host(self):
        return read_host(self.folder)


@contextmanager
def watching_processes(debian):
    """Yield the set of every command line seen on the host."""
    seen, is_over = set(), threading.Event()

    def watch():
        while not is_over.wait(0.02):
            with suppress(OSError):
                for path in debian.processes.glob("[0-9]*/cmdline"):
                    with suppress(OSError):
                        seen.add(path.read_text(errors="replace").replace("\0", " "))

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield seen
    finally:
        is_over.set()
        watcher.join()


def new_study(folder, **tables):
    folder.mkdir()
    tables |= {"design": FOUR_SITTINGS, "study": {"hypothesis": "Shapley values help more."}}
    tables["analysis"] = {"primary": {"question": "q1", "first": "ss", "second": "loo"}}
    (folder / "study.toml").write_text(tomli_w.dumps(tables))
    (folder / "consent.md").write_text("# Consent\n\nYou may stop at any time.")
    write_records(folder / "explanations.jsonl", made_up.records(2))
    return folder


def arrive(sandbox, name):
    tab = Tab(over_http=True)
    tab.worker = Worker(sandbox.url, "prolific", name.encode().hex().zfill(24))
    return tab.open(tab.worker.accept(tab.worker.available()[0]))


def exposed(debian, private, processes):
    """Return whichever of `private` is in a process list, a log or a file that anyone can read."""
    logs = debian.as_root(
        "journalctl --all --no-pager -o verbose; "
        "find /var/log -type f -not -name '*.journal*' | xargs cat | tr -cd '[:print:]\\n'"
    )
    search = "grep -rahoF -f - /etc /home /opt /root /run /srv /tmp /usr/local /var /dev/shm"
    files = debian.as_root(
        f"runuser -u nobody -- {search} 2>/dev/null; true", input="\n".join(private)
    )
    return {each for each in private if each in logs + files + "\n".join(processes)}


def test_a_pilot_and_a_main_study_go_from_the_laptop_to_a_bare_host_and_back(debian, tmp_path):
    with Sandbox() as sandbox, watching_processes(debian) as processes:
        recruit = {"platform": "prolific", "endpoint_url": sandbox.prolific_url}
        pilot = Laptop(debian, new_study(tmp_path / "pilot", recruit=recruit))
        deploy_despite_slips_and_kills(debian, pilot)
        people = run_the_pilot(debian, pilot, sandbox)
        main = Laptop(debian, tmp_path / "main")
        people += run_the_main_study(debian, pilot, main, sandbox)
        behind_a_proxy(debian, Laptop(debian, new_study(tmp_path / "vm", recruit={"open": True})))
        pilot("forget", people[0].worker.id, "--yes")

        private = {TOKEN, PASSWORD, *(tab.worker.id for tab in people)}
        private |= {tab.submission for tab in people} | {t.url.split("/")[-2] for t in people}
        private |= {(each.folder / ".secret").read_text() for each in (pilot, main)}
        # One is planted in each place, to show that the search would find it.
        debian.as_root(
            "sh", input="logger in-a-log; echo in-a-file >/tmp/x; sh -c 'sleep 1; : in-ps'"
        )
        planted = {"in-a-log", "in-a-file", "in-ps"}
        assert exposed(debian, private | planted, processes) == planted

    for laptop, rows in ((main, 8), (pilot, 2)):
        assert "The study is home" in laptop("deploy", "--remove", "--yes")
        assert f"Wrote {rows} annotations" in laptop("export")
    main("analyze")
    left = (
        "find /etc /opt /var/lib -path '*secondguess*'; grep -h ^sg- /etc/passwd /etc/group; true"
    )
    assert debian.as_root(left) == ""
    assert debian.as_root("cat /etc/caddy/Caddyfile") == debian.caddyfile
    assert requests.get(f"https://{OTHER_SITE}").text == "another site"


def deploy_despite_slips_and_kills(debian, pilot):
    known = debian.known_hosts.read_text()
    debian.known_hosts.write_text("")
    assert "Host key verification failed" in pilot("deploy", f"root@{NAME}", "--yes", status=1)
    debian.known_hosts.write_text(known)
    assert "Nothing was changed" in pilot("deploy", f"root@{NAME}")
    assert not pilot.host and not (debian.root / "opt/secondguess").exists()

    pilot.kill_at("Installing python3-venv", "deploy", f"root@{NAME}", "--yes")
    assert "did not finish" in pilot("status", status=1)
    # The host goes on alone, so this time its power is cut too, halfway through pip.
    eventually(lambda: list(debian.root.glob("opt/secondguess/python-*/bin/pip")), 600)
    debian.shut_down()
    assert not list(debian.root.glob("opt/secondguess/python-*/whole"))
    assert "Cannot reach" in pilot("deploy", "--yes", status=1)
    debian.boot()
    assert f"served at https://{NAME}." in pilot("deploy", "--yes")
    debian.as_root("systemd-analyze verify /etc/systemd/system/secondguess-*")
    assert TOKEN in debian.as_root("cat /etc/secondguess/*")


def run_the_pilot(debian, pilot, sandbox):
    pilot("preregister")
    pilot("publish", "--places", "2", "--yes")
    pilot("password", typed=f"{PASSWORD}\n")
    first, second = arrive(sandbox, "p1").finish().hand_in(), arrive(sandbox, "p2")
    assert first.url.startswith(f"https://{NAME}/task/")
    dashboard = Tab(over_http=True).open(f"https://{NAME}/dashboard/")
    dashboard.session.headers["Origin"] = f"https://{NAME}"
    assert "2 of 8" in dashboard.open(dashboard.url, dashboard.hidden | {"password": PASSWORD}).text

    # Both servers get an error to log, about a request that names someone.
    unit, folder = f"secondguess-{pilot.host.name}", f"/var/lib/secondguess/{pilot.host.name}"
    debian.as_root(f"mv {folder}/study.sqlite3 {folder}/.away")
    assert requests.get(second.url).status_code == 500
    debian.as_root(f"mv {folder}/.away {folder}/study.sqlite3; systemctl stop {unit}")
    assert requests.get(second.entry).status_code == 502
    newer = unpacked_wheel(debian.folder)
    with (newer / "studyapp/static/pages.css").open("a") as styles:
        styles.write("/* upgraded */")
    pilot("deploy", "--yes", code=newer)
    assert requests.get(f"https://{NAME}/static/pages.css").text.endswith("/* upgraded */")
    assert "before-upgrade" in debian.as_root(f"ls {folder}/backups/daily")
    debian.shut_down()
    debian.boot()
    eventually(lambda: listens(ADDRESS, 443) and requests.get(f"https://{NAME}/health/").ok, 200)
    second.finish().hand_in()

    debian.as_root(f"systemctl start {unit}-sync {unit}-backup")
    assert debian.as_root("systemctl list-timers").count(f"{unit}-") == 4
    daily = debian.as_root(f"ls -t {folder}/backups/daily").split()[0]
    assert "Restored" in pilot("restore", f"backups/daily/{daily}", "--yes")
    assert "not closed" in pilot("deploy", "--remove", "--yes", status=1)
    assert "the host runs another version" in pilot("sync")
    pilot("close")
    assert "owes $1.20" in pilot("deploy", "--remove", "--yes", status=1)
    with debian.start(pilot.folder, "pay", "--yes") as paying:
        while not sandbox.payments:
            assert paying.poll() is None
            time.sleep(0.01)
        os.killpg(paying.pid, signal.SIGKILL)
    pilot("pay", "--yes")
    assert sorted(paid.worker for paid in sandbox.payments) == [first.worker.id, second.worker.id]

    row = f"{first.submission},{first.worker.id},APPROVED"
    (pilot.folder / "results.csv").write_text(f"Submission id,Participant id,Status\n{row}\n")
    pilot("import_results", "results.csv")
    pilot("backup")
    assert "2 finished" in pilot("status")
    assert not list(pilot.folder.glob("study.sqlite3*"))
    return [first, second]


def run_the_main_study(debian, pilot, main, sandbox):
    assert "2 people" in pilot("init", main.folder, "--from", ".")
    assert not main.host
    main("deploy", f"ada@{NAME}", "--yes")
    main("publish", "--yes")
    assert not Worker(sandbox.url, "prolific", b"p1".hex().zfill(24)).available()
    people = [arrive(sandbox, f"m{number}").finish().hand_in() for number in range(4)]
    assert people[0].url.startswith(f"https://{NAME}/{main.host.name}/task/")
    reading = f"runuser -u {main.host.user} -- ls /var/lib/secondguess/{pilot.host.name} 2>&1; true"
    assert "Permission denied" in debian.as_root(reading)
    main("close")
    main("pay", "--yes")
    main("export")
    main("analyze")
    main("archive")
    assert "annotations.csv" in zipfile.ZipFile(main.folder / "archive.zip").namelist()
    assert "exists already" in main("archive", status=1)
    return people


def behind_a_proxy(debian, laptop):
    url, listen = f"https://{PROXY}/lab/study", f"127.0.0.1:{debian.proxied_port}"
    laptop("deploy", f"ada@{NAME}", "--behind-proxy", f"{url}/", "--listen", listen, "--yes")
    laptop("publish", "--yes")
    assert Tab(over_http=True).open(f"{url}/start/?participant=v1").finish().url.startswith(url)
    laptop("close")
    laptop("pay", "--yes")
    laptop("deploy", "--remove", "--yes")
    assert "v1" in (laptop.folder / "payments.csv").read_text()
