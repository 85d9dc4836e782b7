from functools import cached_property
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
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

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except BrokenPipeError:
            return None
        except (ValueError, OSError, PlatformError) as error:
            raise CommandError(error) from error
        except DatabaseError as error:
            raise CommandError(f"The database cannot be used: {error}") from error
