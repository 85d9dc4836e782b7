import os
import subprocess
import sys
import time
from unittest.mock import patch

import pytest
import requests
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.studyapp.lab import MANAGE, free_port
from tests.studyapp.tab import Tab

CADDYFILE = """
{{
    admin off
    skip_install_trust
    auto_https disable_redirects
    storage file_system {folder}
}}
localhost:{port} {{
    bind 127.0.0.1
    tls internal
    reverse_proxy 127.0.0.1:{upstream}
}}
"""


def policy(tab):
    rules = (rule.split(" ", 1) for rule in tab.headers["Content-Security-Policy"].split("; "))
    return dict(rules)


@pytest.mark.parametrize("platform", ["link", "prolific", "mturk"])
def test_only_the_platform_may_frame_the_pages_or_receive_a_form(new_lab, platform):
    lab = new_lab(platform).publish()
    tab = lab.arrive("p1")
    site = lab.sandbox.url if platform == "mturk" else ""
    assert policy(tab)["frame-ancestors"] == (site or "'none'")
    assert policy(tab)["form-action"] == f"'self' {site}".strip()
    assert policy(tab)["script-src"] == "'self'"
    assert "X-Frame-Options" not in tab.headers
    assert policy(Tab().open(f"{lab.url}/dashboard/"))["frame-ancestors"] == "'none'"


def test_behind_a_real_tls_proxy(new_lab, database, program, tmp_path, monkeypatch):
    port = free_port()
    lab = new_lab(recruit={"url": f"https://localhost:{port}"})
    check = lab.start("check", "--deploy", "--fail-level", "WARNING", stdout=subprocess.PIPE)
    assert "no issues (0 silenced)" in check.communicate()[0]

    caddyfile = tmp_path / "Caddyfile"
    caddyfile.write_text(CADDYFILE.format(folder=tmp_path / "caddy", port=port, upstream=lab.port))
    homes = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(tmp_path))
    command = [program("caddy"), "run", "--config", caddyfile]
    with subprocess.Popen(command, env=os.environ | homes, stderr=subprocess.DEVNULL) as caddy:
        try:
            plain, lab.url = lab.serve().url, f"https://localhost:{port}"
            root = tmp_path / "caddy/pki/authorities/local/root.crt"
            monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(root))
            for _ in range(100):
                if "First:" not in (lab.run("publish") if root.exists() else "First:"):
                    break
                time.sleep(0.1)
            lab.run("publish", "--yes")
            (tab,) = lab.complete("p1")
            assert "max-age" in tab.headers["Strict-Transport-Security"]

            lab.start("password", stdin=subprocess.PIPE).communicate("a long password\n")
            tab.open(f"{lab.url}/dashboard/")
            tab.session.headers["Origin"] = lab.url
            assert (
                tab.open(tab.url, tab.hidden | {"password": "a long password"}).heading
                == "Progress"
            )
            assert all(cookie.secure for cookie in tab.session.cookies)
            redirect = requests.get(f"{plain}/start/", allow_redirects=False)
            assert redirect.headers["Location"].startswith("https://")
        finally:
            caddy.kill()


def test_large_requests_strange_hosts_and_unknown_pages_are_refused_plainly(new_lab, database):
    lab = new_lab().publish().serve()
    tab = lab.arrive("p1")
    large = requests.post(tab.url, data=tab.hidden | {"feedback": "x" * 70_000})
    assert large.status_code in (400, 413)
    assert requests.get(tab.url, headers={"Host": "other.example"}).status_code == 400
    assert tab.open(f"{lab.url}/admin/").heading == "There is no such page"
    assert requests.get(f"{lab.url}/health/").json() == {"status": "ok"}
    assert requests.get(f"{lab.url}/health/?probe=%00").json()["probe"] is False
    assert (lab.folder / ".secret").stat().st_mode & 0o077 == 0


def test_arrivals_are_limited_but_answers_are_not(new_lab):
    lab = new_lab(texts=5, recruit={"arrivals_per_minute": 3}).publish()
    with patch("studyapp.participant_pages.throttle.time") as clock:
        clock.time.return_value = 0
        tabs = [lab.arrive(f"p{number}") for number in range(4)]
        assert [tab.status for tab in tabs] == [200, 200, 200, 429]
        tabs[0].finish()
        clock.time.return_value = 60
        assert lab.arrive("p3").status == 200


@pytest.mark.parametrize("platform", ["link", "prolific", "mturk"])
@pytest.mark.parametrize("size", [12, pytest.param(30, marks=pytest.mark.full)])
def test_a_sitting_costs_the_database_as_much_in_a_large_study_as_a_small_one(
    new_lab, platform, size
):
    def cost(texts):
        lab, steps = new_lab(platform, texts=texts).publish(), []
        lab.complete(*(f"p{number}" for number in range(texts - 2)))
        # SQLite's own count of instructions shows a query that reads every row.
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        with CaptureQueriesContext(connection) as queries, patch("django.db.reset_queries"):
            lab.complete("last")
        return len(queries), len(steps)

    (queries, steps), large = cost(4), cost(size)
    assert min(queries, steps) > 0
    assert large == (queries, pytest.approx(steps, abs=20))


def test_the_server_loads_no_heavy_library(new_lab):
    lab = new_lab().publish()
    script = """
import sys, django
django.setup()
import studyapp.management.commands.serve, studyapp.urls
assert "pandas" not in sys.modules, "only a download needs it"
import analysis
print(*sorted({"torch", "transformers", "matplotlib"} & set(sys.modules)), end="")
"""
    environment = os.environ | {"SECONDGUESS_STUDY": str(lab.folder)}
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], env=environment, cwd=MANAGE.parent
    )
    assert loaded == b""
