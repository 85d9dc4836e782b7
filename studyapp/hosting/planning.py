"""What `deploy` would do, and what stands in its way. Nothing here changes the host."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from django.db import connection

from explain.served.address import KEY, KEY_HOST
from hits.addresses import is_loopback
from studyapp.design import analysis_plan
from studyapp.design.platforms import platform_for
from studyapp.design.published import Published, find_published
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.hosting import address, release
from studyapp.hosting.checking import proxy_needs
from studyapp.hosting.commands import TOKEN, check_protocol_is_inside
from studyapp.hosting.on_host.chores import DAYS_KEPT
from studyapp.hosting.record import Host, new_name, own_host, refuse_while_leaving
from studyapp.hosting.shared_files import DAILY
from studyapp.hosting.survey import Survey, survey
from studyapp.hosting.url_setting import with_url
from studyapp.models import Participant
from studyapp.storage.database import is_being_served
from studyapp.storage.ownership import HOST_RECORD, SQLITE_FILE, refuse_a_copy
from studyapp.words import aligned, count, some


@dataclass(frozen=True)
class Wishes:
    """What was typed. Whatever is None stays as the last `deploy` left it."""

    destination: str | None = None
    name: str | None = None
    behind_proxy: str | None = None
    listen: str | None = None


@dataclass(frozen=True)
class Deployment:
    study: Study
    host: Host
    found: Survey
    #: The study in the laptop's own database, which moves to the host.
    published_here: Published | None
    #: The variables that go to the host. It keeps any others that it has.
    secrets: dict[str, str] = field(repr=False)
    has_lost_its_database: bool


def prepare(study: Study, wishes: Wishes, tell: Callable[[str], object]) -> Deployment:
    before = own_host(study.folder)
    if before:
        refuse_while_leaving(before)
    if not (destination := wishes.destination or (before and before.destination)):
        raise StudyError("Name the host, as you would to ssh: `secondguess deploy USER@HOST`.")
    check_protocol_is_inside(study)
    published_here, secrets = study_on_the_laptop(), secrets_for(study, before)
    found = survey(destination, before.name if before else new_name(study.folder), tell)
    found.check_system()
    if before and before.is_ready and destination != before.destination and not found.own:
        raise StudyError(
            f"This study is on {before.destination}. Bring it home first, with `secondguess deploy "
            f"--remove`. If that host is gone for good, delete {HOST_RECORD}, `restore` your "
            "latest backup here, and deploy again."
        )
    if not before:
        refuse_a_second_deployment(study, found)
    host = placed(found, wishes, before)
    has_a_plan = (study.folder / analysis_plan.NAME).exists()
    frozen_on_host = before.url if before and before.is_ready and has_a_plan else None
    frozen = published_here.rules.recruit.url if published_here else frozen_on_host
    if frozen and frozen != host.url and platform_for(study.file.recruit).pays:
        raise StudyError(
            f"The platform sends this study's people to {frozen}, which cannot change. Deploy it "
            f"at that address. If what was published was only a test, delete {SQLITE_FILE}."
        )
    with_url(study.toml, host.url)
    is_lost = bool(frozen_on_host) and not found.facts["database"]
    return Deployment(study, host, found, published_here, secrets, is_lost)


def study_on_the_laptop() -> Published | None:
    if connection.vendor != "sqlite":
        raise StudyError(
            "A deployed study keeps its answers in SQLite on the host. Unset DATABASE_URL. To "
            "bring a study along, `backup` with it first, and then `restore` without it."
        )
    if is_being_served():
        raise StudyError("This study is being served from this folder. Stop that server first.")
    if published := find_published():
        refuse_a_copy(published.design)
    return published


def secrets_for(study: Study, before: Host | None) -> dict[str, str]:
    """Return those of this machine's secrets that the study has a use for."""
    recruit, secrets = study.file.recruit, {}
    here = {name: os.environ.get(name, "").strip() for name in (TOKEN, KEY, KEY_HOST)}
    if recruit.platform == "prolific":
        if here[TOKEN]:
            secrets[TOKEN] = here[TOKEN]
        elif not ((before and before.is_ready) or is_loopback(recruit.endpoint_url or "")):
            raise StudyError(f"Set {TOKEN} on this machine first. `deploy` passes it to the host.")
    if here[KEY] and any(model.endpoint for model in study.file.models.values()):
        # Together, so that a new key never goes where only the old one was allowed.
        secrets |= {KEY: here[KEY], KEY_HOST: here[KEY_HOST]}
    for name, value in secrets.items():
        if not value.isprintable():
            raise StudyError(f"{name} holds a line break or an unseen character. Set it again.")
    return secrets


def refuse_a_second_deployment(study: Study, found: Survey) -> None:
    """Stop a published folder that has lost its record from starting an empty twin."""
    for place in found.others if (study.folder / analysis_plan.NAME).exists() else []:
        if place.url == study.file.recruit.url:
            record = {"format": 1, "destination": found.destination, "name": place.name}
            record |= {"url": place.url, "is_behind_proxy": place.front == "proxy"}
            raise StudyError(
                f"{found.destination} already serves a study at {place.url}. If it is this "
                f"folder's, write {json.dumps(record)} into {HOST_RECORD}. If this folder is a new "
                f"study, delete its {analysis_plan.NAME}. Then run this again."
            )


def placed(found: Survey, wishes: Wishes, before: Host | None) -> Host:
    """Return the folder's record, with the address at which the study is to be served."""
    host = (before or Host(destination="", name=found.name, url="")).model_copy()
    host.destination = found.destination
    if wishes.behind_proxy:
        host.url, host.is_behind_proxy = address.proxy_url(wishes.behind_proxy), True
    elif wishes.name or not before or not (before.is_behind_proxy or found.own or before.is_ready):
        earlier = urlsplit(before.url).hostname if before else None
        site = address.site_name(found, wishes.name or earlier)
        host.url, host.is_behind_proxy = address.url_on(found, site), False
    if any(place.url == host.url for place in found.others):
        raise StudyError(f"Another study on {found.destination} is served at {host.url}.")
    if not host.is_behind_proxy:
        if wishes.listen:
            raise StudyError("--listen is for a study that is served with --behind-proxy.")
        found.check_room_for(urlsplit(host.url).netloc)
        host.listen = f"127.0.0.1:{found.free_port()}"
    elif wishes.listen:
        host.listen = address.listening_at(found, wishes.listen)
    elif found.own and found.own.front == "proxy":
        host.listen = found.own.listen
    elif not (before and before.is_behind_proxy and before.listen):
        host.listen = f"0.0.0.0:{found.free_port()}"
    return host


def describe(deployment: Deployment) -> str:
    host, facts = deployment.host, deployment.found.facts
    https = "by your proxy" if host.is_behind_proxy else "by Caddy, with a free certificate"
    doing = "replace the server with" if facts["installed"] else "install"
    rows = [
        ("Host", f"{host.destination}, {facts['system'][0].title()}"),
        ("Address", f"{host.url}, which becomes [recruit] url"),
        ("HTTPS", https),
        ("Server", f"{doing} this version ({release.code_id()}), on {host.listen}"),
        ("Folder", f"/var/lib/secondguess/{host.name}, of the system user {host.user}"),
        ("Database", about_the_database(deployment)),
        (
            "By itself",
            f"`sync` every 10 minutes; a backup every day, of which {DAYS_KEPT} are kept",
        ),
    ]
    if facts["backup"]:
        rows.append(("Backups", f"in {DAILY}/ on the host: {some(facts['backup'][::-1], 3)}"))
    if names := ", ".join(name for name, value in deployment.secrets.items() if value):
        rows.append(("Secrets", f"{names}, in a file that only the study's user and root read"))
    if others := deployment.found.others:
        rows.append(("Left alone", some([place.url for place in others])))
    return "\n\n".join([aligned(rows), *([proxy_needs(host)] if host.is_behind_proxy else [])])


def about_the_database(deployment: Deployment) -> str:
    is_there = deployment.found.facts["database"]
    if deployment.published_here and not (is_there and deployment.host.is_ready):
        people = count(Participant.objects.count(), "participant")
        return (
            f"the published study here, with {people}, moves to the host. If it was only a test, "
            f"delete {SQLITE_FILE} first"
        )
    if is_there:
        return "the host's own is kept"
    if deployment.has_lost_its_database:
        return "the host has lost it. Afterwards, `restore` your latest backup"
    return "a new one, on the host only"
