from functools import cached_property
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError

from hits import PlatformError
from studyapp.cli import COMMANDS
from studyapp.folder.study import Study, load_study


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
