import sys
from getpass import getpass
from typing import Any

from studyapp.dashboard.login import set_password
from studyapp.errors import StudyError
from studyapp.management.base import StudyCommand
from studyapp.storage.database import open_database


class Command(StudyCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        url = self.study.file.recruit.url
        if not sys.stdin.isatty():
            password = sys.stdin.readline().rstrip("\r\n")
        elif (password := getpass("New password: ")) != getpass("The same again: "):
            raise StudyError("Those two differ. The password is unchanged.")
        open_database()
        set_password(password)
        self.stdout.write(f"The password is set. Log in at {url}/dashboard/")
