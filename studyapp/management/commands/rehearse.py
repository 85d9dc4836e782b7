from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from hits.registry import SETTINGS
from studyapp.management.base import StudyCommand
from studyapp.rehearsal.throwaway import rehearse


def effect(text: str) -> tuple[str, float]:
    method, _, points = text.rpartition("=")
    return method, float(points)


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--platform",
            type=str.lower,
            choices=list(SETTINGS),
            help="default: the study's own",
        )
        parser.add_argument(
            "--effect",
            type=effect,
            action="append",
            default=[],
            metavar="NAME=POINTS",
            help="plant a gain for a condition, a method or a factor's level, such as ss=15 or "
            "reason.given=10",
        )
        parser.add_argument(
            "--people", type=int, metavar="N", help="stop after N workers (default: fill the study)"
        )
        parser.add_argument("--seed", type=int, metavar="N", help="default: the study's")
        parser.add_argument("--out", type=Path, metavar="FILE", help="as for `export`")

    def handle(self, *args: Any, **options: Any) -> None:
        account, paths = rehearse(
            self.study,
            options["out"],
            platform=options["platform"],
            effects=dict(options["effect"]),
            seed=options["seed"],
            people=options["people"],
        )
        self.stdout.write(
            f"{account}Wrote {' and '.join(map(str, paths))}. Every row is marked as simulated."
        )
