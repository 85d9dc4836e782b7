from contextlib import suppress
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.management.base import CommandParser

from studyapp.design.chat_models import chat_models
from studyapp.design.published import Published, load_published
from studyapp.errors import StudyError
from studyapp.management.base import StudyCommand
from studyapp.money.adjustment import Adjustment
from studyapp.recruiting.reach import is_local
from studyapp.serving.server import serve
from studyapp.storage.database import being_served, open_database
from studyapp.storage.ownership import original_of


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--port", type=int, metavar="N", help="default: that of an http url, or else 8000"
        )
        parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
        parser.add_argument(
            "--workers",
            type=int,
            metavar="N",
            help="processes (default: 3 on PostgreSQL; on SQLite 2, given Linux and two cores)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        url, host = self.study.file.recruit.url, options["host"]
        plain = url.startswith("http://")
        port = options["port"] or (urlsplit(url).port if plain else None) or 8000
        open_database()
        if published := load_published():
            published = self.adjusted(published)
            settings.ALLOWED_HOSTS.append(urlsplit(published.rules.recruit.url).hostname)
            self.warn_of_waiting_changes(published)
            if original := original_of(published.design):
                self.warn(f"this is a copy of the study in {original}, and cannot pay anyone.")
        self.warn_of_unused_keys(published)
        if plain and not is_local(url):
            self.warn(f"{url} is not https, so answers and the password travel unprotected.")

        if self.has_chats(published):
            # It takes a second, for which the first message would slow everyone's pages.
            import_module("openai")

        def ready() -> None:
            name = f"[{host.strip('[]')}]" if ":" in host else host
            self.stdout.write(f"Serving on http://{name}:{port}, for {url}/start/")
            self.stdout.write(f"The dashboard is {url}/dashboard/. Ctrl-C stops the server.")
            if not published:
                self.stdout.write("Nobody can start until you run `secondguess publish --yes`.")
            self.stdout.flush()

        with being_served(port):
            serve(host, port, options["workers"], ready)

    def has_chats(self, published: Published | None) -> bool:
        if published:
            return bool(published.rules.chat_models)
        with suppress(StudyError):
            return bool(chat_models(self.study.file, self.study.protocol))
        return False

    def adjusted(self, published: Published) -> Published:
        """Apply study.toml's adjustable keys, except the bonus, which waits for a --yes."""
        adjustment = Adjustment.of(published, self.study.file, except_bonus=True)
        try:
            adjustment.check()
        except StudyError as error:
            # Refusing to start would strand the people who are at work.
            self.warn(str(error))
            return published
        adjustment.store()
        for line in adjustment.describe():
            self.stderr.write(line, str)
        return adjustment.after
