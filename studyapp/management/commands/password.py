import sys
from getpass import getpass
from typing import Any

from studyapp.dashboard.login import set_password
from studyapp.errors import StudyError
from studyapp.management.base import StudyCommand
from studyapp.storage.database import open_database


class Command(StudyCommand):
    def typed(self) -> str:
        if not sys.stdin.isatty():
            return sys.stdin.readline().rstrip("\r\n")
        if (password := getpass("New password: ")) != getpass("The same again: "):
            raise StudyError("Those two differ. The password is unchanged.")
        return password

    def handle(self, *args: Any, **options: Any) -> None:
        url, password = self.study.file.recruit.url, self.typed()
        open_database()
        set_password(password)
        self.stdout.write(f"The password is set. Log in at {url}/dashboard/")
