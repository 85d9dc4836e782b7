import sys
from functools import cached_property
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser, OutputWrapper
from django.db import DatabaseError

from hits import PlatformError
from studyapp.cli import COMMANDS
from studyapp.design.consent import consent_text, consent_version
from studyapp.design.freeze import changed_rules, changed_skips
from studyapp.design.platforms import unused_keys
from studyapp.design.published import Published
from studyapp.design.rules import Rules
from studyapp.errors import StudyError
from studyapp.folder.study import Study, load_study
from studyapp.money.adjustment import Adjustment
from studyapp.storage.ownership import HOST_RECORD


class StudyCommand(BaseCommand):
    """A command that reports a user's mistake as one message, without a traceback."""

    requires_system_checks = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--verbosity",
        "--version",
    }

    @cached_property
    def study(self) -> Study:
        return load_study(settings.STUDY_FOLDER)

    def warn(self, message: str) -> None:
        self.stderr.write(f"Warning: {message}")

    def warn_of_unused_keys(self, published: Published | None = None) -> None:
        """Name whatever study.toml says that the study does not follow."""
        for warning in unused_keys(self.study.file.recruit):
            self.warn(warning)
        if published is None:
            return
        try:
            changes = changed_rules(published.rules, Rules.of(self.study))
        except StudyError as error:
            # A slip in the protocol's file must not keep anyone from being paid.
            changes = [str(error).rstrip(".")]
        for change in changes + changed_skips(self.study.file.explain.skip):
            self.warn(f"{change}, but the study keeps to the frozen design.")

    def warn_of_waiting_changes(self, published: Published) -> None:
        for change in Adjustment.of(published, self.study.file).changes():
            self.warn(f"{change} only at the next `pay --yes` or `publish --yes`.")
        try:
            has_changed = consent_version(consent_text(self.study)) != published.design.consent_id
        except StudyError:
            has_changed = True
        if has_changed:
            self.warn(
                "consent.md has changed, or what study.toml adds to it, but is shown only after "
                "the next `publish --yes`."
            )

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        self.help = self.help or COMMANDS[subcommand]
        parser = super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)
        parser.add_argument("--study", metavar="DIR", help="the study folder (default: this one)")
        return parser

    def typed(self) -> str:
        """Return what the command reads from standard input, which a host cannot ask for."""
        return ""

    def tell(self, text: str) -> None:
        """Print text as it is, and at once, since it may be followed by a long wait."""
        self.stdout.write(text, ending="")
        self.stdout.flush()

    def complain(self, text: str) -> None:
        self.stderr.write(text, ending="")

    def ran_on_host(self, options: dict[str, Any]) -> bool:
        """Run the command on this deployed folder's host, unless it is one that works here."""
        from studyapp.hosting.commands import run_command, runs_on_host
        from studyapp.hosting.record import own_host
        from studyapp.hosting.remote import Remote

        name, folder = self.__module__.rpartition(".")[2], settings.STUDY_FOLDER
        if not (runs_on_host(name, options) and (host := own_host(folder))):
            return False
        self.stdout = OutputWrapper(options.get("stdout") or sys.stdout)
        self.stderr = OutputWrapper(options.get("stderr") or sys.stderr)
        self.add_arguments(own := CommandParser(add_help=False))
        given = {a.dest: options[a.dest] for a in own._actions if options[a.dest] != a.default}
        run_command(Remote(folder, host, self.tell, self.complain), name, given, self.typed)
        return True

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if (settings.STUDY_FOLDER / HOST_RECORD).exists() and self.ran_on_host(options):
                return None
            return super().execute(*args, **options)
        except BrokenPipeError:
            return None
        except (ValueError, OSError, PlatformError) as error:
            raise CommandError(error) from error
        except DatabaseError as error:
            raise CommandError(f"The database cannot be used: {error}") from error
