"""Carrying out a deployment. Killed at any point, it can be run again."""

import shlex
from collections.abc import Mapping

from django.db import connections

from studyapp.errors import StudyError
from studyapp.folder.presets import ignore_private_files
from studyapp.hosting import release, shared_files
from studyapp.hosting.checking import lasting_fault, proxy_needs
from studyapp.hosting.planning import Deployment
from studyapp.hosting.record import Host, read_host
from studyapp.hosting.remote import Call, Remote, Write
from studyapp.hosting.ssh import run_script
from studyapp.hosting.url_setting import with_url
from studyapp.maintenance.backup import backup, new_backup_path
from studyapp.maintenance.restore import retire_sqlite
from studyapp.storage.database import database_exists
from studyapp.storage.ownership import SQLITE_FILE


def deploy(deployment: Deployment, out: Write, err: Write) -> bool:
    """Serve the study on its host, and return whether it has been published."""
    study, host = deployment.study, deployment.host
    ignore_private_files(study.folder / ".gitignore")
    # The name is recorded before the host hears of it, so that a second try finds the first.
    # A working study keeps its record until the host has accepted any new address.
    if not ((before := read_host(study.folder)) and before.is_ready):
        host.save(study.folder)
    install(host, deployment.secrets, out)
    shared_files.write(study.toml, with_url(study.toml, host.url))
    host.save(study.folder)

    remote = Remote(study.folder, host, out, err)
    there = remote.run(Call("settle"))
    if database_exists():
        there = hand_over_database(deployment, remote, there)
    host.is_ready = True
    host.save(study.folder)

    out(f"Checking {host.url} from this machine.\n")
    if fault := lasting_fault(host, there["probe"]):
        raise StudyError(f"The study is installed, but at {host.url} {fault}. {what_to_try(host)}")
    return bool(there["design"])


def install(host: Host, secrets: Mapping[str, str], out: Write) -> None:
    values = {
        "name": host.name,
        "url": host.url,
        "listen": host.listen,
        "front": "proxy" if host.is_behind_proxy else "caddy",
        "code": release.packed_code(),
        "code_id": release.code_id(),
        "pins_id": release.identity(release.pins()),
        "new_secrets": "\n".join(f"{key}={shlex.quote(value)}" for key, value in secrets.items()),
    }
    for kind, words in run_script(host.destination, "install", values):
        if kind == "step":
            out(f"{words}.\n")


def hand_over_database(
    deployment: Deployment, remote: Remote, there: dict[str, str]
) -> dict[str, str]:
    """Move a study that was published here to a host that has none, and leave no database here."""
    folder, here = remote.folder, deployment.published_here
    if here and there["design"] not in ("", here.design.key):
        raise StudyError(
            f"The host holds another published study than {folder / SQLITE_FILE} does, and keeps "
            "it. Move that file out of this folder, then run this again."
        )
    if here and not there["design"]:
        remote.out("Moving the published study to the host.\n")
        backup(folder, path := new_backup_path(folder))
        quiet = Remote(folder, remote.host, len, len)
        quiet.run(Call("restore", {"file": path, "yes": True}, stops_the_server=True))
        there = remote.run(Call("settle"))
    connections.close_all()
    retire_sqlite(folder)
    remote.out(f"This folder's {SQLITE_FILE} is no longer used, and is now in backups/.\n")
    return there


def what_to_try(host: Host) -> str:
    again = "Then run `secondguess deploy --yes` to check again."
    if host.is_behind_proxy:
        return f"{proxy_needs(host)} {again}"
    return (
        "Open ports 80 and 443 in the host's firewall and its provider's. On the host, "
        f"`journalctl -u caddy -u secondguess-{host.name}` says more. {again}"
    )
