import shutil
import subprocess
import sys
from collections import defaultdict

import pytest

from studyapp.design.draft import draft_design
from studyapp.errors import StudyError
from studyapp.folder.presets import write_preset
from studyapp.folder.study import load_study
from studyapp.hosting import address, release
from studyapp.hosting.checking import address_fault
from studyapp.hosting.record import Host
from studyapp.hosting.shared_files import can_be_shared, hashes, laptops_edits, needed_on_host
from studyapp.hosting.survey import Survey
from studyapp.hosting.url_setting import with_url
from studyapp.models import Probe
from tests.studyapp.hosting.wheel import unpacked_wheel

URL = "https://study.example.org"
DNS = {"study.example.org": {"93.184.215.14"}, "elsewhere.example.org": {"93.184.215.99"}}


def found(**facts):
    return Survey("root@box", "mine", defaultdict(list, {"address": ["10.0.0.4"], **facts}))


def deployed(lab):
    host = Host(destination="ada@box", name="mine", url=lab.url, is_ready=True)
    lab.close()
    (lab.folder / "study.sqlite3").unlink()
    host.save(lab.folder)
    return lab


@pytest.fixture
def dns(monkeypatch):
    known = DNS | {"93.184.215.14": {"93.184.215.14"}}
    monkeypatch.setattr(address, "resolved", lambda name: known.get(name, set()))
    monkeypatch.setattr(address, "address_dialled", lambda _: "93.184.215.14")


def test_the_hosts_own_name_is_used_only_if_it_leads_to_the_host(dns):
    assert address.site_name(found(hostname=["Study.example.org"]), None) == "study.example.org"
    for name in ("elsewhere.example.org", "box", "box.internal"):
        with pytest.raises(StudyError, match=r"no name.*duckdns.*--name 93-184-215-14\.sslip\.io"):
            address.site_name(found(hostname=[name]), None)


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        ("elsewhere.example.org", "leads to 93.184.215.99, not to root@box"),
        ("typo.example.org", "does not yet lead to"),
        ("93.184.215.14", "takes a public DNS name"),
        ("study.example.org {", "takes a public DNS name"),
    ],
)
def test_a_name_that_could_get_no_certificate_is_refused(dns, given, fault):
    assert address.site_name(found(), f"{URL}/") == "study.example.org"
    with pytest.raises(StudyError, match=fault):
        address.site_name(found(), given)


@pytest.mark.parametrize(
    ("facts", "fault"),
    [
        ({"port": ["22", "80"]}, "Another web server holds port 80"),
        ({"caddy": ["running"], "site": ["study.example.org"]}, "already serves another site"),
        ({"caddy": ["stopped"], "site": ["old.example.org"]}, "would also serve old.example.org"),
    ],
)
def test_another_site_is_left_alone(facts, fault):
    found(caddy=["running"], port=["80"], site=["a.example.org"]).check_room_for("b.example.org")
    with pytest.raises(StudyError, match=f"{fault}.*--behind-proxy"):
        found(**facts).check_room_for("study.example.org")


def test_a_proxys_address_is_one_word_and_the_server_listens_where_the_host_can():
    assert address.proxy_url("https://Example.edu:8443/lab/") == "https://example.edu:8443/lab"
    for typed in ("https://example .edu/lab", "https://$(x).edu", "https://example,edu"):
        with pytest.raises(StudyError, match="is not a host's name"):
            address.proxy_url(typed)
    assert address.listening_at(found(), "10.0.0.4:8100") == "10.0.0.4:8100"
    with pytest.raises(StudyError, match=r"has no address 10\.0\.0\.5"):
        address.listening_at(found(), "10.0.0.5:8100")


def test_only_debian_12_and_ubuntu_24_04_or_newer_are_taken():
    for system in ("debian 12", "debian ", "ubuntu 24.04", "ubuntu 26.04"):
        found(system=[system], systemd=[""]).check_system()
    for system in ("debian 11", "ubuntu 22.04", "rhel 9.4", "arch "):
        with pytest.raises(StudyError, match="needs Debian 12"):
            found(system=[system], systemd=[""]).check_system()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('[recruit]\nurl = "http://x" # mine\n', f'[recruit]\nurl = "{URL}" # mine\n'),
        (
            "\ufeff[recruit] # r\r\nopen = true",
            f'\ufeff[recruit] # r\r\nurl = "{URL}"\r\nopen = true',
        ),
        ("[recruit]\n# url = 'a'\nurl='b'", f"[recruit]\n# url = 'a'\nurl=\"{URL}\""),
        (
            'recruit = {return_url = "a", url = "b"}',
            f'recruit = {{return_url = "a", url = "{URL}"}}',
        ),
        ("[study]\nseed = 1", f'[study]\nseed = 1\n[recruit]\nurl = "{URL}"\n'),
    ],
)
def test_setting_the_url_changes_nothing_else(tmp_path, before, after):
    (path := tmp_path / "study.toml").write_bytes(before.encode())
    assert with_url(path, URL).decode() == after


@pytest.mark.parametrize(
    ("name", "laptop", "host", "goes"),
    [
        ("consent.md", "edited", "agreed", "there"),
        ("payments.csv", "agreed", "edited", "back"),
        ("payments.csv", "edited", "edited too", "there, and the host's is kept"),
        ("payments.csv", None, "agreed", "back"),
        ("de.po", None, "agreed", "there"),
        ("report/people.csv", "agreed", None, "back"),
        ("explanations.jsonl", "agreed", None, "there"),
        (".secret", "edited", "agreed", "back"),
    ],
)
def test_which_way_a_change_goes(name, laptop, host, goes):
    edits = laptops_edits(*({name: each} if each else {} for each in (laptop, host, "agreed")))
    assert edits.names == ([name] if "there" in goes else [])
    assert edits.clashes == ([name] if "kept" in goes else [])


def test_a_host_can_write_nothing_outside_the_folder_nor_a_database():
    names = ["../x", "/x", "C:x", "a\\..\\..\\x", ".host", ".git/config", "study.sqlite3-wal", ""]
    assert list(filter(can_be_shared, [*names, "report/a.csv"])) == ["report/a.csv"]


def test_slips_give_one_message_and_make_no_database(new_lab, host, tmp_path):
    lab = new_lab()
    assert "Name the host" in lab.fails("deploy")
    assert "is not a host" in lab.fails("deploy", "--", "-oProxyCommand=x")
    assert "nothing to remove" in lab.fails("deploy", "--remove", "--yes")
    deployed(lab)
    assert "deploy --yes` repairs it" in lab.fails("status")
    assert "Bring it home first" in lab.fails("deploy", "ada@another", "--yes")
    host.write("down", "")
    assert lab.fails("pay", "--yes") == (
        "Cannot reach ada@box (ssh: connect to host: Connection refused). Nothing was done. See "
        "that `ssh ada@box` works, then try again."
    )
    lab.edit(recruit={"url": URL})
    assert f"but the study is served at {lab.url}" in lab.fails("publish")
    assert not list(lab.folder.glob("study.sqlite3*"))
    lab.folder = shutil.copytree(original := lab.folder, tmp_path / "copy")
    lab.use()
    assert f"a copy of the study in {original}" in lab.fails("close")
    # Once the original has brought the study home, the copy must not start it again.
    (original / ".host").rename(original / "study.sqlite3")
    for folder in (original, lab.folder):
        (folder / ".secret").write_text("the same")
    assert f"a copy of the study in {original}" in lab.fails("deploy", "--yes")


def test_a_wheel_holds_the_same_release_as_its_checkout(tmp_path):
    site = unpacked_wheel(tmp_path)
    script = "from studyapp.hosting import release; print(release.TOP, release.code_id())"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=site, text=True)
    assert printed == f"{site} {release.code_id()}\n"


def test_the_check_of_an_address_tells_another_study_from_a_proxy_that_lacks_a_header(new_lab):
    lab = new_lab(recruit={"url": "https://example.edu/lab"}).serve()
    probe = Probe.objects.create().key
    assert "HTTP 301" in address_fault(lab.url, probe)
    assert "another study answers" in address_fault(f"{lab.url}/lab", "other")
    assert "X-Forwarded-Proto" in address_fault(f"{lab.url}/lab", probe)


def test_the_files_that_go_to_a_host_are_enough_to_publish_the_same_design(new_lab, tmp_path):
    lab = new_lab()
    for path in lab.folder.glob("*.*"):
        if path.suffix in (".toml", ".jsonl"):
            path.unlink()
    write_preset(lab.folder, "advice")
    lab.run("explain")
    (there := tmp_path / "there").mkdir()
    for name in hashes(lab.folder, needed_on_host(lab.folder)):
        shutil.copy(lab.folder / name, there)
    assert not list(there.glob("*.csv"))
    assert draft_design(load_study(there)).hash == draft_design(load_study(lab.folder)).hash
