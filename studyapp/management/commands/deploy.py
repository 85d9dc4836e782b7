from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from studyapp.errors import StudyError
from studyapp.folder.locks import only_one
from studyapp.folder.study import Study
from studyapp.hosting.deploying import deploy
from studyapp.hosting.planning import Wishes, describe, prepare
from studyapp.hosting.record import own_host
from studyapp.hosting.remote import Remote
from studyapp.hosting.removing import describe_removal, remove
from studyapp.management.base import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "destination", nargs="?", metavar="USER@HOST", help="default: the study's own host"
        )
        either = parser.add_mutually_exclusive_group()
        either.add_argument("--name", help="a DNS name of the host (default: its own)")
        either.add_argument(
            "--behind-proxy", metavar="URL", help="the address that someone else's proxy serves"
        )
        either.add_argument(
            "--remove", action="store_true", help="bring the study home, and erase it on the host"
        )
        parser.add_argument(
            "--listen",
            metavar="[ADDRESS:]PORT",
            help="where that proxy reaches the server (default: a free port, on every address)",
        )
        parser.add_argument("--yes", action="store_true", help="do it, not only print the plan")

    def handle(self, *args: Any, **options: Any) -> None:
        study = self.study
        with only_one(study, "deploy"):
            if options["remove"]:
                return self.remove(study, options["destination"], options["yes"])
            keys = ("destination", "name", "behind_proxy", "listen")
            deployment = prepare(study, Wishes(*map(options.get, keys)), self.tell)
            self.tell(describe(deployment) + "\n\n")
            if not options["yes"]:
                return self.tell("Nothing was changed. Add --yes to go ahead.\n")
            is_published = deploy(deployment, self.tell, self.complain)
        self.tell(f"The study is served at {deployment.host.url}. Work on it from this folder.\n")
        if not is_published and deployment.has_lost_its_database:
            self.warn("the host had lost the database. `restore` your latest backup now.")
        elif not is_published:
            self.tell("Nobody can start yet. Next: `secondguess publish`.\n")

    def remove(self, study: Study, destination: str | None, yes: bool) -> None:
        if not (host := own_host(settings.STUDY_FOLDER)):
            raise StudyError(f"{study.folder} is not deployed, so there is nothing to remove.")
        if destination not in (None, host.destination):
            raise StudyError(f"This study is on {host.destination}, and not on {destination}.")
        remote = Remote(study.folder, host, self.tell, self.complain)
        if not yes:
            self.tell(f"{describe_removal(remote)}\nNothing was removed. Add --yes to go ahead.\n")
            return
        backup = remove(remote)
        self.tell(f"The study is home, and is erased from {host.destination}.\n")
        if backup:
            self.tell(f"The copy matched the host's database. {backup} is a backup of it.\n")
