"""Which commands of a deployed folder run on its host, and what little each needs besides."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from studyapp.errors import StudyError
from studyapp.folder.study import Study, load_study
from studyapp.hosting.on_host.chores import DAYS_KEPT
from studyapp.hosting.record import Host, refuse_while_leaving
from studyapp.hosting.remote import Call, Remote
from studyapp.hosting.shared_files import names_in
from studyapp.storage.database import SECRET

ON_HOST = (
    *("publish", "status", "sync", "close", "pay", "password", "export", "import_results"),
    *("preregister", "archive", "backup", "restore", "forget"),
)
#: A slip in study.toml must not keep a study open, or stand in the way of mending it.
NEED_NO_STUDY_FILE = ("close", "backup", "restore", "export", "sync")
TOKEN = "PROLIFIC_API_TOKEN"


def runs_on_host(name: str, options: Mapping[str, Any]) -> bool:
    # With a map, importing turns one of the laptop's files into another, and uses no database.
    return name in ON_HOST and not (name == "import_results" and options["map"])


def check_protocol_is_inside(study: Study) -> None:
    location = study.file.study.protocol
    if location and (
        Path(location).is_absolute() or not names_in(study.folder, [study.path(location)])
    ):
        raise StudyError(
            f"{study.toml}: the host would not find [study] protocol at {location}. Put the file "
            'in the study\'s folder, and name it as in protocol = "protocol.toml".'
        )


def check_edits(folder: Path, host: Host) -> None:
    """Refuse a study.toml with which the host's server could not start again."""
    study = load_study(folder)
    check_protocol_is_inside(study)
    if study.file.recruit.url != host.url:
        raise StudyError(
            f"{study.toml}: [recruit] url is {study.file.recruit.url}, but the study is served at "
            f"{host.url}. `secondguess deploy --yes` puts that back, and with --name moves it."
        )


def run_command(
    remote: Remote, name: str, options: Mapping[str, Any], standard_input: Callable[[], str]
) -> None:
    """Run a command on the host. `options` holds only what differs from the defaults."""
    refuse_while_leaving(remote.host)
    if not remote.host.is_ready:
        raise StudyError(
            "The last `deploy` did not finish. Run `secondguess deploy --yes` again, or give it up "
            "with `secondguess deploy --remove --yes`."
        )
    takes_edits = True
    try:
        check_edits(remote.folder, remote.host)
    except StudyError as error:
        if name not in NEED_NO_STUDY_FILE:
            raise
        takes_edits = False
        remote.err(f"Warning: your edits stay on this machine for now. {error}\n")
    if name == "archive":
        # Named, the file is lent. The host would otherwise keep it, and not see one that is here.
        options = {"file": remote.folder / "archive.zip", **options}
    call = Call(
        name,
        options,
        standard_input(),
        takes_edits,
        stops_the_server=name == "restore" and "yes" in options,
        # An imported person's pseudonym is keyed by the secret beside their file.
        companions=(SECRET,) if name == "forget" else (),
    )
    try:
        remote.run(call)
    except StudyError as error:
        if TOKEN not in str(error):
            raise
        hint = f"The host takes {TOKEN} from this machine at `secondguess deploy --yes`."
        raise StudyError(f"{error} {hint}") from None
    if call.stops_the_server:
        # A backup from before the deployment brings its own `url`.
        check_edits(remote.folder, remote.host)
    if name == "forget" and "yes" in options:
        remote.out(f"The host's daily backups hold their data for {DAYS_KEPT} more days.\n")
