from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.management.base import CommandParser

from studyapp.design.freeze import changed_rules
from studyapp.design.published import load_published
from studyapp.design.rules import Rules
from studyapp.management.base import StudyCommand
from studyapp.recruiting.reach import is_local
from studyapp.serving.server import serve
from studyapp.storage.database import open_database


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--port", type=int, metavar="N", help="default: that of an http url, or else 8000"
        )
        parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
        parser.add_argument("--workers", type=int, metavar="N", help="on PostgreSQL (default: 3)")

    def handle(self, *args: Any, **options: Any) -> None:
        url, host = self.study.file.recruit.url, options["host"]
        plain = url.startswith("http://")
        port = options["port"] or (urlsplit(url).port if plain else None) or 8000
        open_database()
        # A higher bonus cannot be taken back, so it waits for a command with --yes.
        if published := load_published(self.study, keep_bonus=True):
            published.save_adjustments()
            if self.study.file.pay.bonus > published.rules.pay.bonus:
                self.warn("the higher [pay] bonus takes effect at `pay --yes` or `publish --yes`.")
            settings.ALLOWED_HOSTS.append(urlsplit(published.rules.recruit.url).hostname)
            # Refusing to start would strand the people who are at work.
            for change in changed_rules(published.rules, Rules.of(self.study.file)):
                self.warn(f"{change}, but the server keeps to the frozen design.")
        if plain and not is_local(url):
            self.warn(f"{url} is not https, so answers and the password travel unprotected.")

        def ready() -> None:
            self.stdout.write(f"Serving on http://{host}:{port}, for {url}/start/")
            self.stdout.write(f"The dashboard is {url}/dashboard/. Ctrl-C stops the server.")
            if not published:
                self.stdout.write("Nobody can start until you run `secondguess publish --yes`.")
            self.stdout.flush()

        serve(host, port, options["workers"], ready)
